'use client';
import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Tally } from '../queue/tally';
import { useAddressFlag } from '../ui/address';
import { LinkButton } from '../ui/button';
import { PageHeader } from '../ui/page-header';
import { Segmented } from '../ui/segmented';
import { WithAside } from '../ui/with-aside';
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
      <WithAside aside={<Room />}>
        <Attention />
        <UnderWay mine={!everyone} />
        <Ended mine={!everyone} />
      </WithAside>
    </>
  );
}
