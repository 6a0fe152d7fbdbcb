import { keepPreviousData, skipToken, useQuery } from '@tanstack/react-query';
import { type ReactNode, useMemo } from 'react';
import { type JobFile, jobFile } from '@/server/model/job-file';
import { api, ownPace } from '../api';
import { Loaded } from '../ui/loaded';
import { useDebounced } from '../ui/use-debounced';
import { Ranking } from './ranking';

/** The ranking for the job as it stands. */
export function Preview({ job }: { job: JobFile | undefined }): ReactNode {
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
  if (!valid) return <p className="p-4 text-muted">The ranking shows once the fields are complete and correct.</p>;
  return <Loaded query={preview}>{(explanation) => <Ranking explanation={explanation} />}</Loaded>;
}
