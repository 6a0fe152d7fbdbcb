import type { ReactNode } from 'react';
import { Doorway } from '@/components/account/doorway';
import { LinkButton } from '@/components/ui/button';
import { PageHeader } from '@/components/ui/page-header';

export default function NotFound(): ReactNode {
  return (
    <Doorway>
      <PageHeader title="No such page" description="Check the address." />
      <LinkButton href="/">Go to the overview</LinkButton>
    </Doorway>
  );
}
