import clsx from 'clsx';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { sum } from '@/server/model/lists';
import { overallState } from '@/server/model/states';
import { counted } from '@/server/model/units';
import { GRAPH_NODES, type GraphNode } from '@/server/model/workflow-views';
import { Legend } from '../gantt/legend';
import { TONES } from '../ui/badge';
import { Card } from '../ui/card';
import { colour } from '../ui/chart-style';
import { Checkbox } from '../ui/field';
import { JOB_LOOKS, StateBar } from '../ui/state-badge';
import { BOX, layOutGraph } from './graph-layout';

interface GraphProps {
  nodes: GraphNode[];
  /** Of the workflow, once it is submitted. */
  id?: string;
  unfolded: boolean;
  onUnfold(unfolded: boolean): void;
}

export function GraphCard({ nodes, id, unfolded, onUnfold }: GraphProps): ReactNode {
  const { boxes, edges, width, height } = layOutGraph(nodes);
  const tasks = sum(nodes, (node) => node.taskCount);
  const actions = (
    <>
      {tasks > GRAPH_NODES.usual && tasks <= GRAPH_NODES.most && (
        <Checkbox label="Show every task" checked={unfolded} onChange={({ target }) => onUnfold(target.checked)} />
      )}
      {nodes.length < tasks && <p className="text-xs text-muted">{counted(tasks, 'task')}, folded by kind</p>}
      {nodes.some(({ isCritical }) => isCritical) && <Legend entries={[['Critical path', colour('bar-critical')]]} />}
    </>
  );
  return (
    <Card title="Graph" actions={actions} flush>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <div className="max-h-120 overflow-auto p-4" tabIndex={0}>
        <div className="relative" style={{ width, height }}>
          <svg width={width} height={height} className="absolute overflow-visible" aria-hidden="true" fill="none">
            {edges.map(({ path, isCritical }) => (
              <path key={path} d={path} className={isCritical ? 'stroke-bar-critical stroke-[2.5]' : 'stroke-edge'} />
            ))}
          </svg>
          <ul aria-label="Tasks">
            {boxes.map(({ node, x, y }) => (
              <li key={`${x} ${y}`} className="absolute" style={{ left: x, top: y, ...BOX }}>
                <Box node={node} id={id} />
              </li>
            ))}
          </ul>
        </div>
      </div>
    </Card>
  );
}

function Box({ node: { label, taskCount, counts, isCritical }, id }: { node: GraphNode; id?: string }): ReactNode {
  const jobs = sum(Object.values(counts), (count) => count);
  const look = jobs ? JOB_LOOKS[overallState(counts)] : undefined;
  const className = clsx(
    'flex size-full items-center gap-2 rounded-md bg-surface px-2',
    isCritical ? 'border-2 border-bar-critical' : 'border border-edge',
  );
  const content = (
    <>
      {look && (
        <span className={clsx('rounded-full p-1', TONES[look.tone])}>
          <look.icon className="size-3" strokeWidth={2.5} />
        </span>
      )}
      <span className="min-w-0 flex-1">
        <span className="flex gap-1" title={label}>
          <span className="truncate font-medium">{label}</span>
          {Math.max(taskCount, jobs) > 1 && <span className="text-muted">×{Math.max(taskCount, jobs)}</span>}
        </span>
        {jobs > 1 ? <StateBar counts={counts} /> : <span className="block text-xs text-muted">{look?.label}</span>}
        {isCritical && <span className="sr-only">On the critical path</span>}
      </span>
    </>
  );
  return id && taskCount === 1 ? (
    <Link href={`/jobs/${id}.${label}`} prefetch={false} className={clsx(className, 'hover:bg-sunken')}>
      {content}
    </Link>
  ) : (
    <div className={className}>{content}</div>
  );
}
