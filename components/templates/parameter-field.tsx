import type { ReactNode } from 'react';
import { formatValues } from '@/server/model/sweep';
import type { Parameter } from '@/server/model/template';
import { Checkbox, Input, Select } from '../ui/field';

/** What is typed for a parameter: one value, or while it is swept several. */
export interface Entry {
  text: string;
  swept: boolean;
}

export const usual = (parameter: Parameter): Entry => ({ text: parameter.default ?? '', swept: false });

interface ParameterFieldProps {
  parameter: Parameter;
  entry: Entry;
  error?: string;
  canSweep: boolean;
  onChange(entry: Entry): void;
}

const SWEEP_HINTS: Record<Parameter['type'], string> = {
  text: 'A job for each value. Commas part them, unless in double quotes.',
  choice: 'A job for each value. Commas part them.',
  integer: 'A job for each value, as in 1, 2, 5 or 1..100',
  number: 'A job for each value, as in 0.1, 0.5 or 0..1:0.25',
};

function rangeOf({ min, max }: Parameter): string {
  return [min !== undefined && `At least ${min}.`, max !== undefined && `At most ${max}.`].filter(Boolean).join(' ');
}

export function ParameterField({ parameter, entry, error, canSweep, onChange }: ParameterFieldProps): ReactNode {
  const { name, label = name, help, type, choices } = parameter;
  const { text, swept } = entry;
  const control = {
    label,
    error,
    className: 'flex-1',
    hint: swept ? SWEEP_HINTS[type] : [help, rangeOf(parameter)].filter(Boolean).join(' '),
    value: text,
    onChange: ({ target }: { target: { value: string } }) => onChange({ text: target.value, swept }),
  };
  const several: Entry = { swept: true, text: formatValues(choices ?? (text ? [text] : [])) };
  return (
    <div className="flex items-start gap-4">
      {choices && !swept ? (
        <Select
          {...control}
          choices={[...new Set([parameter.default ?? '', ...choices])].map((one) => [one, one || 'Choose'])}
        />
      ) : (
        <Input {...control} />
      )}
      <div className="mt-7.5 w-17 shrink-0">
        {canSweep && (
          <Checkbox
            label="Sweep"
            aria-label={`Sweep ${label}`}
            checked={swept}
            onChange={() => onChange(swept ? usual(parameter) : several)}
          />
        )}
      </div>
    </div>
  );
}
