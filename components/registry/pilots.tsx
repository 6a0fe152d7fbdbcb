import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { PilotView } from '@/server/model/pilots';
import type { ResourceFile } from '@/server/model/resource';
import type { ResourceDetail } from '@/server/model/views';
import { api, ownPace } from '../api';
import type { Form } from '../form/use-form';
import { Badge, type Tone } from '../ui/badge';
import { Card } from '../ui/card';
import { Checkbox, FieldRow, Input, TextArea } from '../ui/field';
import { Fold } from '../ui/fold';
import { Notice } from '../ui/notice';
import { Table } from '../ui/table';
import { Ago, Moment } from '../ui/time';

const PATHS = ['server', 'longestJob', 'time', 'idle', 'cpus', 'most', 'node', 'setup'].map((key) => `pilots.${key}`);
const REFRESH_MILLISECONDS = 3000;
const LOOKS: Record<PilotView['state'], [label: string, tone: Tone]> = {
  pending: ['Pending', 'warn'],
  running: ['Running', 'active'],
  leaving: ['Leaving', 'neutral'],
};

export function PilotFields({ form: { field, uses, type } }: { form: Form<ResourceFile> }): ReactNode {
  const isOn = uses(...PATHS);
  const cleared = Object.fromEntries(PATHS.map((path) => [path, '']));
  return (
    <Fold title="Pilots" summary="For many short jobs" reveal={isOn}>
      <Checkbox
        label="Run short jobs in pilots"
        hint="Agents are submitted as batch jobs, and each runs many jobs. The nodes need Node.js 20."
        checked={isOn}
        onChange={({ target }) =>
          type(target.checked ? { 'pilots.server': location.origin, 'pilots.longestJob': '10m' } : cleared)
        }
      />
      {isOn && (
        <>
          <Input mono label="This server, as the nodes reach it" {...field('pilots.server')} />
          <FieldRow>
            <Input
              label="Longest job"
              placeholder="10m"
              hint="By the time that it gives"
              {...field('pilots.longestJob')}
            />
            <Input label="A pilot's time" placeholder="1h" {...field('pilots.time')} />
            <Input label="Leave when idle for" placeholder="1m" {...field('pilots.idle')} />
          </FieldRow>
          <FieldRow>
            <Input label="Most cpus for a pilot" placeholder="8" {...field('pilots.cpus')} />
            <Input label="Most pilots for a user" placeholder="10" {...field('pilots.most')} />
            <Input mono label="Node.js program" placeholder="node" {...field('pilots.node')} />
          </FieldRow>
          <TextArea label="Setup on the node" placeholder="module load nodejs" {...field('pilots.setup')} />
        </>
      )}
    </Fold>
  );
}

export function Pilots({ resource: { name, logins } }: { resource: ResourceDetail }): ReactNode {
  const fleets = useQuery(api.pilots.list.queryOptions({ resource: name }, ownPace(REFRESH_MILLISECONDS))).data ?? [];
  if (!fleets.length) return null;
  const pilots = fleets.flatMap((fleet) => fleet.pilots);
  return (
    <Card title="Pilots" flush>
      {fleets.map(
        ({ login, pause }) =>
          pause && (
            <div key={login} className="px-4 pt-3">
              <Notice tone="warn" title={`Paused for ${logins.find(({ id }) => id === login)?.account ?? 'a login'}`}>
                {pause.reason} Jobs go the ordinary way until <Moment at={pause.until} />, or until "Test connection"
                succeeds.
              </Notice>
            </div>
          ),
      )}
      {pilots.length ? (
        <Table label="Pilots" columns={['Batch job', 'State', 'For', 'Partition', 'Cpus', 'Jobs', 'Submitted']}>
          <tbody>
            {pilots.map(({ token, nativeId, state, owner, partition, cpus, jobs, createdAt }) => (
              <tr key={token}>
                <td className="font-medium">{nativeId ?? '–'}</td>
                <td>
                  <Badge tone={LOOKS[state][1]}>{LOOKS[state][0]}</Badge>
                </td>
                <td>{owner.name}</td>
                <td>{partition}</td>
                <td>{cpus}</td>
                <td>{jobs}</td>
                <td className="text-muted">
                  <Ago at={createdAt} />
                </td>
              </tr>
            ))}
          </tbody>
        </Table>
      ) : (
        <p className="px-4 py-3 text-muted">None is out. They are submitted when short jobs wait.</p>
      )}
    </Card>
  );
}
