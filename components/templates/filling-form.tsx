import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useMemo, useState } from 'react';
import { stringify } from 'yaml';
import { arraySize } from '@/server/model/array';
import { describeProblem, InputError, type Problem } from '@/server/model/errors';
import { type JobFile, jobFile } from '@/server/model/job-file';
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
import { SubmitFrame } from '../submit/submit-frame';
import { useSubmitting } from '../submit/submitting';
import { Card } from '../ui/card';
import { Code } from '../ui/code';
import { Fold } from '../ui/fold';
import { Notice } from '../ui/notice';
import { type Entry, ParameterField, usual } from './parameter-field';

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
    <SubmitFrame
      action={`Submit ${count > 1 ? counted(count, 'job') : 'job'}`}
      mutation={submit}
      onSubmit={() => {
        setTried(true);
        if (job) submit.mutate({ template: id, version, idempotencyKey, ...filling });
        else requestAnimationFrame(focusFirstProblem);
      }}
      previewTitle="Where it would run"
      preview={<Preview job={job} />}
    >
      {others.length > 0 && <Notice tone="bad">{others.map(describeProblem).join('\n')}</Notice>}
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
    </SubmitFrame>
  );
}
