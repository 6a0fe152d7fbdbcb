import { useMutation } from '@tanstack/react-query';
import { Send } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { stringify } from 'yaml';
import { arraySize } from '@/server/model/array';
import { describeProblem, InputError, type Problem } from '@/server/model/errors';
import { type JobFile, jobFile } from '@/server/model/job-file';
import { formatValues } from '@/server/model/sweep';
import {
  type Filling,
  fieldFilledBy,
  fillTemplate,
  type Parameter,
  type TemplateDetail,
} from '@/server/model/template';
import { counted } from '@/server/model/units';
import { api } from '../api';
import { focusFirstProblem } from '../form/use-form';
import { Preview } from '../submit/preview';
import { useSubmitting } from '../submit/submitting';
import { Button } from '../ui/button';
import { Card } from '../ui/card';
import { Code } from '../ui/code';
import { Checkbox, Input, Select } from '../ui/field';
import { Fold } from '../ui/fold';
import { ErrorNotice, Notice } from '../ui/notice';

/** What is typed for a parameter: one value, or while it is swept several. */
interface Entry {
  text: string;
  swept: boolean;
}

const usual = (parameter: Parameter): Entry => ({ text: parameter.default ?? '', swept: false });

function fillingOf(parameters: Parameter[], entries: Map<string, Entry>): Filling {
  const given = parameters.flatMap((parameter) => {
    const { text, swept } = entries.get(parameter.name) ?? usual(parameter);
    return text || swept || parameter.default !== undefined ? [{ name: parameter.name, text, swept }] : [];
  });
  const part = (isSwept: boolean): Record<string, string> =>
    Object.fromEntries(given.filter(({ swept }) => swept === isSwept).map(({ name, text }) => [name, text]));
  return { values: part(false), sweep: part(true) };
}

function tryFilling(template: TemplateDetail, filling: Filling): { job?: JobFile; count: number; problems: Problem[] } {
  try {
    const job = fillTemplate(template, filling);
    const { array } = jobFile.parse(job);
    return { job, count: array ? arraySize(array) : 1, problems: [] };
  } catch (error) {
    if (error instanceof InputError) return { count: 1, problems: error.problems };
    throw error;
  }
}

export function FillingForm({ template }: { template: TemplateDetail }): ReactNode {
  const { id, version, parameters } = template;
  const [entries, setEntries] = useState(new Map<string, Entry>());
  const [tried, setTried] = useState(false);
  const filling = useMemo(() => fillingOf(parameters, entries), [parameters, entries]);
  const { job, count, problems } = useMemo(() => tryFilling(template, filling), [template, filling]);
  const { idempotencyKey, onSuccess } = useSubmitting();
  const submit = useMutation(api.templates.submit.mutationOptions({ onSuccess }));
  const parameterOf = ({ path }: Problem): string | undefined => /^(?:values|sweep)\.(\w+)/.exec(path)?.[1];
  const others = problems.filter((problem) => !parameterOf(problem));

  return (
    <form
      className="grid items-start gap-5 xl:grid-cols-[minmax(0,3fr)_minmax(0,2fr)]"
      onSubmit={(event) => {
        event.preventDefault();
        setTried(true);
        if (job) submit.mutate({ template: id, version, idempotencyKey, ...filling });
        else requestAnimationFrame(focusFirstProblem);
      }}
    >
      <div className="min-w-0 space-y-5">
        {parameters.length > 0 && (
          <Card title="Parameters">
            {parameters.map((parameter) => {
              const { name } = parameter;
              const entry = entries.get(name) ?? usual(parameter);
              const problem = (entry.text || tried) && problems.find((one) => parameterOf(one) === name);
              return (
                <ParameterField
                  key={name}
                  {...{ parameter, entry }}
                  error={problem ? problem.message : undefined}
                  canSweep={!template.job.array && !fieldFilledBy(template.job, name)}
                  onChange={(changed) => setEntries(new Map(entries).set(name, changed))}
                />
              );
            })}
          </Card>
        )}
        <Card flush>
          <Fold title="The job" summary="What will run under your login" reveal>
            <Code label="the job" text={stringify(template.job, { lineWidth: 0 })} />
          </Fold>
        </Card>
      </div>
      <Preview job={job}>
        {others.length > 0 && <Notice tone="bad">{others.map(describeProblem).join('\n')}</Notice>}
        <ErrorNotice error={submit.error} />
        <div className="flex justify-end">
          <Button type="submit" variant="primary" icon={Send} busy={submit.isPending || submit.isSuccess}>
            Submit {count > 1 ? counted(count, 'job') : 'job'}
          </Button>
        </div>
      </Preview>
    </form>
  );
}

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

function ParameterField({ parameter, entry, error, canSweep, onChange }: ParameterFieldProps): ReactNode {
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
