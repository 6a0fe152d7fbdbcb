import { keepPreviousData, useQuery } from '@tanstack/react-query';
import clsx from 'clsx';
import { Check, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ExpressionTrial } from '@/server/model/expression-trial';
import type { JobFile } from '@/server/model/job-file';
import { counted } from '@/server/model/units';
import { api, ownPace } from '../api';
import type { Form } from '../form/use-form';
import { TargetName } from '../job/targets';
import { TextArea } from '../ui/field';
import { ErrorNotice } from '../ui/notice';
import { Table } from '../ui/table';
import { useDebounced } from '../ui/use-debounced';

/** The fields that the job's own ad is made of. */
const IN_THE_AD = ['requirements', 'rank', 'cpus', 'nodes', 'memory', 'memoryPerCpu', 'disk', 'time', 'gpus'];
const REFRESH_MILLISECONDS = 10_000;

/** A job's requirements and rank, and the targets that they choose. Unless `isAlwaysShown`, once one is typed. */
export function ExpressionEditor({ form, isAlwaysShown }: { form: Form<JobFile>; isAlwaysShown?: boolean }): ReactNode {
  const [requirements, rank] = [form.field('requirements'), form.field('rank')];
  return (
    <>
      <TextArea
        rows={1}
        label="Requirements"
        placeholder='OpSys == "LINUX"'
        hint="A ClassAd expression that a target must satisfy"
        {...requirements}
      />
      <TextArea
        rows={1}
        label="Rank"
        placeholder="Memory"
        hint="A ClassAd expression: the highest value wins"
        {...rank}
      />
      {(isAlwaysShown || form.uses('requirements', 'rank')) && (
        <Matches form={form} isUnreadable={Boolean(requirements.error ?? rank.error)} />
      )}
    </>
  );
}

function Matches({ form, isUnreadable }: { form: Form<JobFile>; isUnreadable: boolean }): ReactNode {
  const sound = Object.entries(form.input).filter(([key]) => IN_THE_AD.includes(key) && !form.field(key).error);
  const typed = JSON.stringify(Object.fromEntries(sound));
  const settled = useDebounced(typed);
  const trial = useQuery(
    api.expressions.match.queryOptions(
      { job: JSON.parse(settled) as JobFile },
      { ...ownPace(REFRESH_MILLISECONDS), placeholderData: keepPreviousData },
    ),
  );
  if (isUnreadable) return null;
  if (trial.error || !trial.data) return <ErrorNotice error={trial.error} />;
  return (
    <section aria-label="Matches" aria-busy={typed !== settled || trial.isPlaceholderData} className="space-y-2">
      <Outcome trial={trial.data} isRanked={form.uses('rank')} />
    </section>
  );
}

function Outcome({ trial, isRanked }: { trial: ExpressionTrial; isRanked: boolean }): ReactNode {
  const { targets, matching, attributes, rows, offered } = trial;
  const unknown = attributes.filter((_, at) => rows.length && rows.every(({ values }) => values[at] === 'undefined'));
  return (
    <>
      <p role="status" className={clsx('font-medium', !matching && 'text-warn')}>
        {matching.toLocaleString('en')} of {counted(targets, 'target')} {matching === 1 ? 'matches' : 'match'}
        {targets > rows.length && <span className="font-normal text-muted">. These are the first {rows.length}.</span>}
      </p>
      {unknown.length > 0 && (
        <p className="text-xs text-warn wrap-anywhere">
          Neither the job nor these targets define {unknown.join(', ')}. Text needs "double quotes".
        </p>
      )}
      {rows.length > 0 && (
        <div className="max-h-96 overflow-y-auto rounded-md border text-xs">
          <Table label="Targets and their attributes">
            <thead>
              <tr>
                <th>Target</th>
                {isRanked && <th>Rank</th>}
                {attributes.map((name) => (
                  <th key={name} className="font-mono normal-case!">
                    {name}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {rows.map(({ matches, rank, values, ...name }, at) => (
                <tr key={at} className={clsx('*:py-1.5!', !matches && 'text-muted')}>
                  <td>
                    <span className="flex min-w-32 gap-1.5">
                      {matches ? (
                        <Check aria-label="Matches" className="size-4 shrink-0 text-good" />
                      ) : (
                        <X aria-label="Does not match" className="size-4 shrink-0" />
                      )}
                      <TargetName {...name} />
                    </span>
                  </td>
                  {isRanked && <td className="tabular-nums">{rank}</td>}
                  {attributes.map((attribute, column) => (
                    <td key={attribute} className="font-mono">
                      {values[column]}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </Table>
        </div>
      )}
      {offered.length > 0 && (
        <p className="text-xs text-muted">
          Attributes: <span className="font-mono">{offered.join(', ')}</span>
        </p>
      )}
    </>
  );
}
