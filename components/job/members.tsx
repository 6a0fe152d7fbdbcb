import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { JOB_STATES, type JobState } from '@/server/model/states';
import type { JobDetail } from '@/server/model/views';
import { JobTable } from '../queue/job-table';
import { useAddress } from '../ui/address';
import { Card } from '../ui/card';
import { Empty } from '../ui/empty';
import { Segmented } from '../ui/segmented';
import { JOB_LOOKS, StateBar } from '../ui/state-badge';

export function Members({ array }: { array: JobDetail }): ReactNode {
  const [wanted, setWanted] = useAddress('state');
  const state = JOB_STATES.find((known) => known === wanted) ?? 'all';
  const present = JOB_STATES.filter((candidate) => array.counts[candidate] || candidate === state);
  const filter = (
    <Segmented<JobState | 'all'>
      label="State"
      value={state}
      onChange={(chosen) => setWanted(chosen === 'all' ? '' : chosen)}
      choices={[
        ['all', `All ${array.jobCount}`],
        ...present.map((each) => [each, `${JOB_LOOKS[each].label} ${array.counts[each] ?? 0}`] as const),
      ]}
    />
  );
  return (
    <Card title={`Jobs of the ${array.isWorkflow ? 'workflow' : 'array'}`} actions={filter} flush>
      <div className="px-4 pt-4 pb-2">
        <StateBar counts={array.counts} />
      </div>
      <JobTable
        filter={{ array: array.id, states: state === 'all' ? undefined : [state] }}
        sweep={array.definition?.spec.sweep}
        empty={<Empty icon={SearchX} title="No job matches" />}
      />
    </Card>
  );
}
