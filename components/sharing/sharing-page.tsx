'use client';
import { useQuery } from '@tanstack/react-query';
import { Download, Pencil, ScrollText, Upload } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { WholeFile } from '@/server/model/configuration/merge';
import { SECTION_NAMES, settingsFile } from '@/server/model/configuration/schema';
import { api } from '../api';
import { valueAt } from '../form/draft';
import { AdminsOnly } from '../shell/admins-only';
import { Button, LinkButton } from '../ui/button';
import { Card } from '../ui/card';
import { Facts } from '../ui/facts';
import { Loaded } from '../ui/loaded';
import { PageHeader } from '../ui/page-header';
import { EditDialog } from './edit-dialog';
import { SectionCard } from './section-card';
import { settingsRows } from './sections';
import { ExportDialog, ImportDialog } from './yaml-dialog';

export function SharingPage(): ReactNode {
  return (
    <AdminsOnly>
      <Sharing />
    </AdminsOnly>
  );
}

function Sharing(): ReactNode {
  const configuration = useQuery(api.config.export.queryOptions());
  const serverTimeZone = useQuery(api.config.serverTimeZone.queryOptions()).data ?? "the server's zone";
  const [open, setOpen] = useState<'import' | 'export'>();
  const close = (): void => setOpen(undefined);
  return (
    <>
      <PageHeader title="Sharing" description="With nothing set here, users share the grid equally">
        <LinkButton href="/audit" icon={ScrollText}>
          Audit log
        </LinkButton>
        <Button icon={Download} onClick={() => setOpen('export')}>
          Export
        </Button>
        <Button icon={Upload} onClick={() => setOpen('import')}>
          Import
        </Button>
      </PageHeader>
      <Loaded query={configuration}>
        {(file) => (
          <>
            {SECTION_NAMES.map((section) => (
              <SectionCard key={section} {...{ section, file }} timeZone={String(file.timeZone ?? serverTimeZone)} />
            ))}
            <Settings {...{ file, serverTimeZone }} />
            {open === 'export' && <ExportDialog file={file} onClose={close} />}
          </>
        )}
      </Loaded>
      {open === 'import' && <ImportDialog onClose={close} />}
    </>
  );
}

function Settings({ file, serverTimeZone }: { file: WholeFile; serverTimeZone: string }): ReactNode {
  const [dialog, setDialog] = useState<ReactNode>();
  const rows = settingsRows(serverTimeZone);
  const facts = rows.flat().map(({ key, label, placeholder }) => [label, String(valueAt(file, key) ?? placeholder)]);
  const edit = (): void =>
    setDialog(
      <EditDialog
        title="Defaults and weights"
        description="A weight is the span of that part of a job's priority, in points."
        schema={settingsFile.strip()}
        start={file}
        partOf={(values) => values}
        onClose={() => setDialog(undefined)}
        {...{ rows, file }}
      />,
    );
  return (
    <Card
      title="Defaults and weights"
      actions={
        <Button icon={Pencil} onClick={edit}>
          Edit
        </Button>
      }
    >
      <Facts facts={Object.fromEntries(facts)} />
      {dialog}
    </Card>
  );
}
