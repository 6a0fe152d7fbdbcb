import type { ReactNode } from 'react';
import { submissionOf } from '@/server/model/ids';
import { describePoint } from '@/server/model/sweep';
import { formatDuration, formatSize } from '@/server/model/units';
import type { AttemptView, JobDetail } from '@/server/model/views';
import { PriorityParts, useStandings } from '../queue/standing';
import { formatPosition } from '../telescopes/parts';
import { Card } from '../ui/card';
import { Facts } from '../ui/facts';
import { Elapsed, Moment } from '../ui/time';
import { jobLinks } from './job-links';
import { TargetName } from './targets';

export function Details({ job, attempt }: { job: JobDetail; attempt?: AttemptView }): ReactNode {
  const { startedAt, endedAt } = attempt ?? job;
  const usage = attempt?.outcome?.usage;
  const { after, sweep, observe } = job.definition?.spec ?? {};
  const standing = useStandings([job]).get(job.id);
  return (
    <Card title="Details">
      <Facts
        facts={{
          Owner: job.owner.name,
          Workflow: job.taskId && jobLinks([submissionOf(job.id)]),
          Array: job.arrayIndex !== null && jobLinks([job.taskId ?? submissionOf(job.id)]),
          Values: sweep && job.arrayIndex !== null && (
            <code className="text-[13px]">{describePoint(sweep, job.arrayIndex)}</code>
          ),
          Target: observe?.target && [observe.target.name, formatPosition(observe.target)].join(' '),
          After: jobLinks(after),
          Queue: standing ? standing.queue : job.definition?.spec.queue,
          Project: standing?.project ?? job.definition?.spec.project,
          Priority: observe ? observe.priority : standing && <PriorityParts standing={standing} />,
          Resource: attempt ? <TargetName {...attempt} /> : job.resource,
          'Native id': !observe && attempt?.nativeId && (
            <span className="font-mono text-[13px]">{attempt.nativeId}</span>
          ),
          Node: attempt?.node,
          Submitted: <Moment at={job.submittedAt} />,
          Waited: (job.startedAt || !job.endedAt) && <Elapsed from={job.submittedAt} to={job.startedAt} />,
          Started: startedAt && <Moment at={startedAt} />,
          Ended: endedAt && <Moment at={endedAt} />,
          'Ran for': startedAt && <Elapsed from={startedAt} to={endedAt} />,
          'Exit code': !observe && (attempt ? attempt.outcome?.exitCode : job.exitCode),
          Signal: attempt?.outcome?.signal,
          'Cpu time': usage?.cpuSeconds !== undefined && formatDuration(usage.cpuSeconds),
          'Peak memory': usage?.maxMemoryBytes !== undefined && formatSize(usage.maxMemoryBytes),
        }}
      />
    </Card>
  );
}
