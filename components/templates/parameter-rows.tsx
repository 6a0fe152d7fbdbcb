import { Plus, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatValues } from '@/server/model/sweep';
import { PARAMETER_TYPES, type Parameter, type ParameterFile } from '@/server/model/template';
import { Button, IconButton } from '../ui/button';
import { Card } from '../ui/card';
import { FieldRow, Input, Select } from '../ui/field';

/** A parameter as it is typed. */
export type ParameterRow = Record<keyof Parameter, string>;

const TYPE_LABELS: Record<Parameter['type'], string> = {
  text: 'Text',
  number: 'Number',
  integer: 'Whole number',
  choice: 'Choice',
};

export function toRow({ name, type, label = '', help = '', choices = [], min, max, ...rest }: Parameter): ParameterRow {
  const bounds = { min: String(min ?? ''), max: String(max ?? '') };
  return { name, type, label, help, choices: formatValues(choices), default: rest.default ?? '', ...bounds };
}

const isNumeric = (type: string): boolean => type === 'number' || type === 'integer';

/** Leaves out what is empty, and what the type has no use for. */
export function toParameters(rows: ParameterRow[]): Record<string, ParameterFile> {
  return Object.fromEntries(
    rows.map(({ name, choices, min, max, ...always }) => {
      const used = {
        ...always,
        ...(always.type === 'choice' && { choices }),
        ...(isNumeric(always.type) && { min, max }),
      };
      return [name.trim(), Object.fromEntries(Object.entries(used).filter(([, text]) => text))];
    }),
  );
}

interface ParameterRowsProps {
  rows: ParameterRow[];
  errorAt(path: string, text: string): string | undefined;
  onChange(rows: ParameterRow[]): void;
}

export function ParameterRows({ rows, errorAt, onChange }: ParameterRowsProps): ReactNode {
  const add = (
    <Button icon={Plus} onClick={() => onChange([...rows, toRow({ name: '', type: 'text' })])}>
      Add a parameter
    </Button>
  );
  return (
    <Card title="Parameters" actions={add} flush>
      <p className="px-4 py-3 text-muted">
        The script reads each as a variable, as in <code className="text-ink">"$BAND"</code>. In the name, cpus, memory,
        time and placement, write <code className="text-ink">{'{{BAND}}'}</code>.
      </p>
      {rows.map((row, at) => {
        const field = (key: keyof ParameterRow) => ({
          value: row[key],
          error: errorAt(`parameters.${row.name.trim()}${key === 'name' ? '' : `.${key}`}`, row[key]),
          onChange: ({ target }: { target: { value: string } }) =>
            onChange(rows.with(at, { ...row, [key]: target.value })),
        });
        return (
          <fieldset key={at} aria-label={`Parameter ${at + 1}`} className="flex min-w-0 gap-2 border-t p-4">
            <div className="min-w-0 flex-1 space-y-3">
              <FieldRow>
                <Input mono label="Variable" placeholder="BAND" {...field('name')} />
                <Select
                  label="Type"
                  choices={PARAMETER_TYPES.map((type) => [type, TYPE_LABELS[type]])}
                  {...field('type')}
                />
                <Input label="Default" placeholder="Must be given" {...field('default')} />
              </FieldRow>
              <FieldRow>
                <Input label="Label" placeholder={row.name} {...field('label')} />
                <Input label="Help" {...field('help')} />
                {row.type === 'choice' && <Input label="Choices" placeholder="g, r, i" {...field('choices')} />}
                {isNumeric(row.type) && (
                  <FieldRow>
                    <Input label="Least" {...field('min')} />
                    <Input label="Most" {...field('max')} />
                  </FieldRow>
                )}
              </FieldRow>
            </div>
            <div className="mt-6.5">
              <IconButton
                label={`Remove parameter ${at + 1}`}
                icon={Trash2}
                onClick={() => onChange(rows.toSpliced(at, 1))}
              />
            </div>
          </fieldset>
        );
      })}
    </Card>
  );
}
