import type { WorkflowPlan } from '@/server/model/workflow';
import { type Bar, PLAN_SHADES } from '../gantt/paint';
import type { TimeWindow } from '../gantt/window';
import { colour } from '../ui/chart-style';

export const legendOf = (shades: Record<string, string> = PLAN_SHADES): [string, string][] =>
  Object.entries(shades).map(([shade, label]) => [label, colour(`bar-${shade}`)]);

/** `suffix` follows the resource's name, to keep the plan's strip beside that of what happened. */
export function planBars({ tasks, criticalPath }: WorkflowPlan, suffix = ''): Bar[] {
  const critical = new Set(criticalPath);
  return tasks.map(({ name, resource = 'Anywhere', start, end }) => ({
    job: name,
    label: name,
    resource: resource + suffix,
    createdAt: start,
    startedAt: start,
    endedAt: end,
    shade: critical.has(name) ? 'critical' : 'planned',
  }));
}

/** Shows all the bars, with a little room at the ends. */
export function windowOver(bars: Bar[], now: number): TimeWindow {
  const from = bars.reduce((first, { createdAt }) => Math.min(first, createdAt), now);
  const to = bars.reduce((last, { endedAt }) => Math.max(last, endedAt ?? now), from + 2000);
  return { from: from - (to - from) / 100, to: to + (to - from) / 30 };
}
