import type { ReactNode } from 'react';
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from 'recharts';
import { FORMATS } from '@/server/simulator/figures';
import { AXIS, colour, seriesColour, TOOLTIP } from '../ui/chart-style';
import { Table } from '../ui/table';

export function TextTable({ label, columns, rows }: { label: string; columns: string[]; rows: string[][] }): ReactNode {
  return (
    <Table label={label} columns={columns}>
      <tbody className="whitespace-nowrap">
        {rows.map((cells) => (
          <tr key={cells.join()}>
            {columns.map((column, at) => (
              <td key={column} className="first:font-medium">
                {cells[at]}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </Table>
  );
}

interface SharesProps {
  title: string;
  shares: number[];
  label(at: number): string;
}

export function ShareBars({ title, shares, label }: SharesProps): ReactNode {
  const data = shares.map((share, at) => ({ name: label(at), share }));
  return (
    <figure className="min-w-0">
      <figcaption className="mb-1 text-xs text-muted">{title}</figcaption>
      <BarChart responsive aria-label={title} data={data} width="100%" height={170} margin={{ top: 8 }}>
        <CartesianGrid vertical={false} stroke={colour('line')} />
        <XAxis {...AXIS} dataKey="name" interval="equidistantPreserveStart" />
        <YAxis {...AXIS} width={48} tickFormatter={FORMATS.share} />
        <Tooltip {...TOOLTIP} cursor={false} formatter={(share) => FORMATS.share(Number(share))} />
        <Bar name="Share" dataKey="share" fill={seriesColour(0)} radius={2} isAnimationActive={false} />
      </BarChart>
    </figure>
  );
}
