'use client';
import { useQuery } from '@tanstack/react-query';
import { LayoutTemplate, Plus, SearchX, Users } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { TemplateRow } from '@/server/model/template';
import { api } from '../api';
import { useViewer } from '../shell/viewer';
import { useSearch } from '../ui/address';
import { Badge } from '../ui/badge';
import { LinkButton } from '../ui/button';
import { Card } from '../ui/card';
import { Empty } from '../ui/empty';
import { Loaded } from '../ui/loaded';
import { PageHeader } from '../ui/page-header';
import { SearchBox } from '../ui/search-box';
import { Ago } from '../ui/time';

export function TemplatesPage(): ReactNode {
  const templates = useQuery(api.templates.list.queryOptions());
  const search = useSearch();
  const matches = ({ name, description, owner }: TemplateRow): boolean =>
    [name, description, owner.name].join('\n').toLowerCase().includes(search.text.toLowerCase());
  const add = (
    <LinkButton href="/new-template" variant="primary" icon={Plus}>
      New template
    </LinkButton>
  );
  return (
    <>
      <PageHeader title="Templates" description="Jobs with blanks to fill in: yours, and those that others share">
        {Boolean(templates.data?.length) && <SearchBox label="Search templates" search={search} />}
        {add}
      </PageHeader>
      <Loaded query={templates}>
        {(list) =>
          list.some(matches) ? (
            <ul className="grid gap-4 md:grid-cols-2 xl:grid-cols-3">
              {list.filter(matches).map((template) => (
                <Tile key={template.id} template={template} />
              ))}
            </ul>
          ) : (
            <Card flush>
              {list.length ? (
                <Empty icon={SearchX} title="No template matches">
                  Names, descriptions and owners are searched.
                </Empty>
              ) : (
                <Empty icon={LayoutTemplate} title="No templates yet" action={add}>
                  Describe a job once and name its parameters. They become a small form, for you or for everyone.
                </Empty>
              )}
            </Card>
          )
        }
      </Loaded>
    </>
  );
}

function Tile({ template }: { template: TemplateRow }): ReactNode {
  const { id, name, description, parameters, owner, shared, savedAt } = template;
  const isOwn = useViewer().id === owner.id;
  return (
    <li className="relative flex min-w-0 flex-col gap-3 rounded-lg border bg-surface p-4 hover:border-edge">
      <div className="flex items-center justify-between gap-2">
        <h2 className="truncate text-base font-semibold">
          <Link href={`/templates/${id}`} className="after:absolute after:inset-0">
            {name}
          </Link>
        </h2>
        {shared && <Badge icon={Users}>Shared</Badge>}
      </div>
      {description && <p className="-mt-2 line-clamp-3 wrap-anywhere">{description}</p>}
      <p className="font-mono text-xs text-muted wrap-anywhere empty:hidden">
        {parameters.map((parameter) => parameter.name).join(' · ')}
      </p>
      <p className="mt-auto text-xs text-muted">
        {isOwn ? 'Yours' : `By ${owner.name}`} · saved <Ago at={savedAt} />
      </p>
    </li>
  );
}
