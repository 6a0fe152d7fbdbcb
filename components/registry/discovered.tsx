import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { groupBy } from '@/server/model/lists';
import type { Partition, SiteNode } from '@/server/model/survey';
import { counted, formatDuration, formatSize } from '@/server/model/units';
import { api } from '../api';
import { useAddress, useSearch } from '../ui/address';
import { Badge } from '../ui/badge';
import { Card } from '../ui/card';
import { SearchBox } from '../ui/search-box';
import { Table } from '../ui/table';
import { NodeHistory, RunningJobs } from './node-jobs';
import { InUse } from './summary';

function limitsOf({ maxTimeSeconds, maxNodes, maxCpus, maxMemoryBytes }: Partition): string {
  const limits = [
    maxTimeSeconds && formatDuration(maxTimeSeconds),
    maxNodes && counted(maxNodes, 'node'),
    maxCpus && counted(maxCpus, 'cpu'),
    maxMemoryBytes && formatSize(maxMemoryBytes),
  ];
  return limits.filter(Boolean).join(', ') || 'None';
}

export function Partitions({ partitions }: { partitions: Partition[] }): ReactNode {
  return (
    <Card title="Partitions" flush>
      <Table label="Partitions" columns={['Name', 'Nodes', 'Limits for a job', 'Pending jobs', 'Attributes']}>
        <tbody>
          {partitions.map((partition) => (
            <tr key={partition.name}>
              <td className="font-medium whitespace-nowrap">
                {partition.name} {partition.isDefault && <Badge>Default</Badge>}{' '}
                {!partition.up && <Badge tone="bad">Down</Badge>}
              </td>
              <td>{partition.nodes.length}</td>
              <td>{limitsOf(partition)}</td>
              <td>{partition.pendingJobs}</td>
              <td className="font-mono text-xs text-muted">
                {Object.entries(partition.attributes)
                  .map(([name, value]) => `${name}=${value}`)
                  .join(' ')}
              </td>
            </tr>
          ))}
        </tbody>
      </Table>
    </Card>
  );
}

const SHOWN_NODES = 50;

export function Nodes({ resource, nodes }: { resource: string; nodes: SiteNode[] }): ReactNode {
  const running = groupBy(useQuery(api.nodes.running.queryOptions({ resource })).data ?? [], ({ node }) => node);
  const [open, setOpen] = useAddress('node');
  const search = useSearch();
  const found = nodes.filter(({ name }) => name.includes(search.text));
  const finder = nodes.length > SHOWN_NODES && <SearchBox label="Find a node" search={search} />;
  return (
    <Card title="Nodes" actions={finder} flush>
      <Table label="Nodes" columns={['Name', 'Cpus', 'Memory', 'GPUs', 'Our jobs']}>
        <tbody>
          {found.slice(0, SHOWN_NODES).map((node) => (
            <tr key={node.name}>
              <td className="font-medium whitespace-nowrap">
                <button type="button" title="Its latest jobs" className="link" onClick={() => setOpen(node.name)}>
                  {node.name}
                </button>{' '}
                {!node.up && <Badge tone="bad">Down</Badge>}
              </td>
              <td>{node.up ? <InUse noun="cpus" total={node.cpus} free={node.freeCpus} /> : node.cpus}</td>
              <td className="whitespace-nowrap">
                {node.up && node.freeMemoryBytes !== undefined && `${formatSize(node.freeMemoryBytes)} free of `}
                {node.memoryBytes !== undefined && formatSize(node.memoryBytes)}
              </td>
              <td className="whitespace-nowrap">
                {node.gpus ? `${node.freeGpus} free of ${node.gpus} ${node.gpuType ?? ''}` : '–'}
              </td>
              <td>
                <RunningJobs attempts={running.get(node.name)} />
              </td>
            </tr>
          ))}
        </tbody>
      </Table>
      {found.length > SHOWN_NODES && (
        <p className="border-t px-4 py-2 text-xs text-muted">
          The first {SHOWN_NODES} of {found.length}
        </p>
      )}
      {open && <NodeHistory resource={resource} node={open} onClose={() => setOpen('')} />}
    </Card>
  );
}
