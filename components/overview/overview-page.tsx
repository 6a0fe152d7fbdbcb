'use client';
import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Tally } from '../queue/tally';
import { useAddressFlag } from '../ui/address';
import { LinkButton } from '../ui/button';
import { PageHeader } from '../ui/page-header';
import { Segmented } from '../ui/segmented';
import { Attention } from './attention';
import { Room } from './room';
import { Ended, UnderWay } from './work';

export function OverviewPage(): ReactNode {
  const [everyone, toggleEveryone] = useAddressFlag('everyone');
  return (
    <>
      <PageHeader title="Overview" description="What runs, what needs you, and where there is room">
        <Segmented
          label="Whose jobs"
          value={everyone ? 'everyone' : 'mine'}
          choices={[
            ['mine', 'Mine'],
            ['everyone', "Everyone's"],
          ]}
          onChange={toggleEveryone}
        />
        <LinkButton href="/submit" variant="primary" icon={Plus}>
          Submit a job
        </LinkButton>
      </PageHeader>
      <Tally mine={!everyone} />
      <div className="grid items-start gap-5 xl:grid-cols-[minmax(0,1fr)_23rem]">
        <div className="min-w-0 space-y-5">
          <Attention />
          <UnderWay mine={!everyone} />
          <Ended mine={!everyone} />
        </div>
        <Room />
      </div>
    </>
  );
}
