import { keepPreviousData, skipToken, useQuery } from '@tanstack/react-query';
import { type ReactNode, useMemo } from 'react';
import { type JobFile, jobFile } from '@/server/model/job-file';
import { api, ownPace } from '../api';
import { ErrorNotice } from '../ui/notice';
import { useDebounced } from '../ui/use-debounced';
import { sketchOf } from './observe-form';
import { Prospects } from './prospects';

/** Where and when the observation, as it stands, could be made. */
export function Preview({ job }: { job: JobFile }): ReactNode {
  const settled = useDebounced(job);
  const sketch = useMemo(() => sketchOf(settled), [settled]);
  const valid = useMemo(() => jobFile.safeParse(settled).success, [settled]);
  const preview = useQuery(
    api.observations.preview.queryOptions(valid ? { job: settled } : skipToken, {
      ...ownPace(15_000),
      placeholderData: keepPreviousData,
    }),
  );
  return (
    <>
      {preview.error && (
        <div className="border-b p-3">
          <ErrorNotice error={preview.error} />
        </div>
      )}
      <Prospects observation={sketch} preview={valid ? preview.data : undefined} />
    </>
  );
}
