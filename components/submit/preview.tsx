import { keepPreviousData, skipToken, useQuery } from '@tanstack/react-query';
import { type ReactNode, useMemo } from 'react';
import { type JobFile, jobFile } from '@/server/model/job-file';
import { api, ownPace } from '../api';
import { Card } from '../ui/card';
import { Loaded } from '../ui/loaded';
import { Updated } from '../ui/time';
import { useDebounced } from '../ui/use-debounced';
import { Ranking } from './ranking';

/** The ranking for the job as it stands, with `children` below it. */
export function Preview({ job, children }: { job: JobFile | undefined; children: ReactNode }): ReactNode {
  const settled = useDebounced(job);
  // Where a job fits does not depend on its script, so the ranking need not wait for one.
  const whole = useMemo(
    () => (!settled || settled.command || settled.script ? settled : { ...settled, script: '# your script' }),
    [settled],
  );
  const valid = useMemo(() => jobFile.safeParse(whole).success, [whole]);
  const preview = useQuery(
    api.jobs.preview.queryOptions(whole && valid ? { job: whole, scripts: true } : skipToken, {
      ...ownPace(3000),
      placeholderData: keepPreviousData,
    }),
  );
  return (
    <Card title="Where it would run" actions={<Updated query={preview} />} className="xl:sticky xl:top-5" flush>
      <div className="overflow-y-auto xl:max-h-[calc(100dvh-15rem)]">
        {valid ? (
          <Loaded query={preview}>{(explanation) => <Ranking explanation={explanation} />}</Loaded>
        ) : (
          <p className="p-4 text-muted">The ranking shows once the fields are complete and correct.</p>
        )}
      </div>
      <div className="space-y-3 border-t p-4">{children}</div>
    </Card>
  );
}
