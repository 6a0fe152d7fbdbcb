import { useQuery } from '@tanstack/react-query';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { NodeAttempt } from '@/server/model/nodes';
import { CAUSE_LABELS } from '@/server/model/states';
import { api } from '../api';
import { Dialog } from '../ui/dialog';
import { Loaded } from '../ui/loaded';
import { Table } from '../ui/table';
import { Elapsed, Moment } from '../ui/time';

const MOST_LINKS = 4;

export function RunningJobs({ attempts = [] }: { attempts?: NodeAttempt[] }): ReactNode {
  if (!attempts.length) return '–';
  return (
    <span className="flex flex-wrap gap-x-2">
      {attempts.slice(0, MOST_LINKS).map(({ job, name }) => (
        <Link key={job} href={`/jobs/${job}`} prefetch={false} title={name} className="link">
          {job}
        </Link>
      ))}
      {attempts.length > MOST_LINKS && <span className="text-muted">and {attempts.length - MOST_LINKS} more</span>}
    </span>
  );
}

export function NodeHistory({
  resource,
  node,
  onClose,
}: {
  resource: string;
  node: string;
  onClose(): void;
}): ReactNode {
  const history = useQuery(api.nodes.history.queryOptions({ resource, node }));
  return (
    <Dialog title={node} description="Our latest jobs on this node, and how each ended" onClose={onClose}>
      <Loaded query={history}>
        {(attempts) =>
          attempts.length ? (
            <div className="rounded-md border">
              <Table label="Jobs on the node" columns={['Job', 'Started', 'Ran for', 'End']}>
                <tbody>
                  {attempts.map(({ job, name, owner, startedAt, endedAt, cause }, at) => (
                    <tr key={at}>
                      <td className="max-w-48 truncate" title={`${name}, of ${owner}`}>
                        <Link href={`/jobs/${job}`} prefetch={false} className="link">
                          {job} {name}
                        </Link>
                      </td>
                      <td>{startedAt && <Moment at={startedAt} />}</td>
                      <td>{startedAt && <Elapsed from={startedAt} to={endedAt} />}</td>
                      <td>{cause ? CAUSE_LABELS[cause] : <span className="text-muted">Not yet</span>}</td>
                    </tr>
                  ))}
                </tbody>
              </Table>
            </div>
          ) : (
            <p className="text-muted">None of ours has run here.</p>
          )
        }
      </Loaded>
    </Dialog>
  );
}
