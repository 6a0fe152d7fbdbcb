import { useQuery } from '@tanstack/react-query';
import { Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { parseExpression, printExpression, withoutParentheses } from '@/server/classad';
import type { MachineRow } from '@/server/model/machines';
import type { Partition, SiteNode } from '@/server/model/survey';
import { formatSize } from '@/server/model/units';
import type { ResourceDetail } from '@/server/model/views';
import { api } from '../api';
import { DrainedNotice, JobsLink, useDrainSwitch } from '../registry/controls';
import { RemoveDialog } from '../registry/dialogs';
import { LoadCard } from '../registry/summary';
import { useViewer } from '../shell/viewer';
import { Button } from '../ui/button';
import { Card } from '../ui/card';
import { Code } from '../ui/code';
import { Facts } from '../ui/facts';
import { Loaded } from '../ui/loaded';
import { Buttons } from '../ui/menu';
import { Notice } from '../ui/notice';
import { PageHeader } from '../ui/page-header';
import { WithAside } from '../ui/with-aside';
import { MachineBadge, whoseJobs } from './standing';

export function MachinePage({ resource }: { resource: ResourceDetail }): ReactNode {
  const query = useQuery(api.machines.get.queryOptions({ name: resource.name }));
  return <Loaded query={query}>{(machine) => <Machine machine={machine} resource={resource} />}</Loaded>;
}

function Machine({ machine, resource }: { machine: MachineRow; resource: ResourceDetail }): ReactNode {
  const viewer = useViewer();
  const [isRemoving, setRemoving] = useState(false);
  const drain = useDrainSwitch(resource);
  const { name, owner, state, closed } = machine;
  const [[partition], [node]] = [resource.partitions, resource.nodes];
  return (
    <>
      <PageHeader
        title={
          <>
            {name} <MachineBadge machine={machine} />
          </>
        }
        description={`Offered by ${owner.name} · takes jobs of: ${whoseJobs(machine)}`}
      >
        <JobsLink resource={resource} />
        {(viewer.isAdmin || viewer.id === owner.id) && (
          <>
            <Buttons items={[drain]} />
            <Button icon={Trash2} onClick={() => setRemoving(true)}>
              Remove
            </Button>
          </>
        )}
      </PageHeader>
      <DrainedNotice resource={resource} />
      {closed && (
        <Notice tone={state === 'stale' ? 'warn' : 'neutral'} title="It takes no job now">
          {closed}
        </Notice>
      )}
      <WithAside aside={<LoadCard resource={resource} />}>
        {partition && node && <Ad partition={partition} node={node} />}
        {partition && <Policy partition={partition} owner={owner} />}
      </WithAside>
      {isRemoving && <RemoveDialog resource={resource} onClose={() => setRemoving(false)} />}
    </>
  );
}

function Ad({ partition, node }: { partition: Partition; node: SiteNode }): ReactNode {
  const own = Object.entries(partition.attributes).map(([name, value]) => [name, JSON.stringify(value)]);
  const size = {
    Cpus: node.cpus,
    Memory: node.memoryBytes && formatSize(node.memoryBytes),
    GPUs: `${node.gpus} ${node.gpuType ?? ''}`,
  };
  return (
    <Card title="Its ad">
      <div className="font-mono text-xs">
        <Facts facts={{ ...size, ...Object.fromEntries(own) }} />
      </div>
    </Card>
  );
}

const tidy = (text: string): string => printExpression(withoutParentheses(parseExpression(text)));

function Policy({ partition, owner }: { partition: Partition } & Pick<MachineRow, 'owner'>): ReactNode {
  const { requirements = 'true', rank } = partition;
  return (
    <Card title="Its owner's policy">
      <p className="text-muted">It is kept on the machine, and can be changed only there. A job must satisfy:</p>
      <Code wrap label="its requirements" text={tidy(requirements)} />
      {rank && (
        <>
          <p className="text-muted">It prefers jobs by:</p>
          <Code wrap label="its rank" text={tidy(rank)} />
        </>
      )}
      <p className="text-xs text-muted wrap-anywhere">
        {owner.id} is the id of {owner.name}.
      </p>
    </Card>
  );
}
