'use client';
import { Telescope } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { LinkButton } from '../ui/button';
import { Card } from '../ui/card';
import { Loaded } from '../ui/loaded';
import { PageHeader } from '../ui/page-header';
import { NoTelescopes, TelescopeBadge } from './parts';
import { Plan } from './plan';
import { StopSwitch } from './safety';
import { useTelescopes } from './use-telescopes';

export function NightsPage(): ReactNode {
  return (
    <>
      <PageHeader
        title="Nights"
        description="What each telescope will observe. The plan changes with weather and new requests."
      >
        <LinkButton href="/observe" variant="primary" icon={Telescope}>
          Request an observation
        </LinkButton>
      </PageHeader>
      <Loaded query={useTelescopes()}>
        {(telescopes) =>
          telescopes.length ? (
            <>
              <Card flush>
                <ul aria-label="Telescopes" className="divide-y">
                  {telescopes.map((telescope) => (
                    <li
                      key={telescope.name}
                      aria-label={telescope.name}
                      className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-2"
                    >
                      <p className="min-w-0 flex-1 basis-64 space-x-2 wrap-anywhere">
                        <Link href={`/registry/${telescope.name}`} className="font-medium hover:underline">
                          {telescope.name}
                        </Link>
                        <TelescopeBadge state={telescope.state} />
                        <span className="text-muted">{telescope.message}</span>
                      </p>
                      <StopSwitch telescope={telescope} />
                    </li>
                  ))}
                </ul>
              </Card>
              <Plan />
            </>
          ) : (
            <Card flush>
              <NoTelescopes />
            </Card>
          )
        }
      </Loaded>
    </>
  );
}
