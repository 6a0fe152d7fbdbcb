import { useMutation } from '@tanstack/react-query';
import { Pencil, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { z } from 'zod';
import type { Tree, WholeFile } from '@/server/model/configuration/merge';
import { SECTIONS, type Section } from '@/server/model/configuration/schema';
import { api } from '../api';
import { trimmed } from '../form/codecs';
import { Button } from '../ui/button';
import { Card } from '../ui/card';
import { FormDialog } from '../ui/dialog';
import { Menu } from '../ui/menu';
import { Table } from '../ui/table';
import { EditDialog, reportChanges } from './edit-dialog';
import { type FormField, SECTION_FORMS } from './sections';

const NAME: FormField = { key: 'name', label: 'Name' };

export function SectionCard({
  section,
  file,
  timeZone,
}: {
  section: Section;
  file: WholeFile;
  timeZone: string;
}): ReactNode {
  const { title, noun, about, rows } = SECTION_FORMS[section];
  const entries: Tree[] = file[section] ?? [];
  const columns = rows.flat().filter(({ key }) => entries.some((entry) => entry[key] !== undefined));
  const [dialog, setDialog] = useState<ReactNode>();
  const close = (): void => setDialog(undefined);
  const hasTimes = rows.flat().some(({ key }) => key === 'from' || key === 'hours');
  const description = hasTimes ? `${about} Times are in ${timeZone}, unless they name a zone.` : about;

  function edit(entry?: Tree): void {
    const schema: z.ZodType<Tree> = SECTIONS[section];
    const isFree = ({ name }: Tree): boolean => !entries.some((other) => other.name === name);
    setDialog(
      <EditDialog
        title={entry ? `Edit the ${noun} ${entry.name}` : `New ${noun}`}
        schema={entry ? schema : schema.refine(isFree, { path: ['name'], message: 'is taken' })}
        rows={entry ? rows : [[NAME], ...rows]}
        start={entry ?? {}}
        partOf={(values) => ({ [section]: [{ name: entry?.name, ...values }] })}
        onClose={close}
        {...{ description, file }}
      />,
    );
  }

  const add = (
    <Button icon={Plus} onClick={() => edit()}>
      New {noun}
    </Button>
  );
  return (
    <Card title={title} actions={add} flush>
      <p className="px-4 py-3 text-muted">{description}</p>
      {entries.length > 0 && (
        <Table label={title} columns={['Name', ...columns.map(({ label }) => label), '']}>
          <tbody>
            {entries.map((entry) => {
              const name = String(entry.name);
              const remove = (): void => setDialog(<RemoveDialog {...{ section, name }} onClose={close} />);
              return (
                <tr key={name}>
                  <td className="font-medium">{name}</td>
                  {columns.map(({ key, codec = trimmed, placeholder }) => (
                    <td key={key}>
                      <div className="line-clamp-3 max-w-80 whitespace-pre-line">
                        {entry[key] === undefined ? (
                          <span className="text-muted">{placeholder ?? '–'}</span>
                        ) : (
                          codec.show(entry[key])
                        )}
                      </div>
                    </td>
                  ))}
                  <td className="sticky right-0 w-0 rounded-br-lg bg-surface bg-clip-padding">
                    <Menu
                      label={`Actions for the ${noun} ${name}`}
                      items={[
                        { label: 'Edit', icon: Pencil, onSelect: () => edit(entry) },
                        { label: 'Remove', icon: Trash2, onSelect: remove },
                      ]}
                    />
                  </td>
                </tr>
              );
            })}
          </tbody>
        </Table>
      )}
      {dialog}
    </Card>
  );
}

function RemoveDialog({ section, name, onClose }: { section: Section; name: string; onClose(): void }): ReactNode {
  const remove = useMutation(api.config.remove.mutationOptions({ onSuccess: reportChanges }));
  return (
    <FormDialog
      title={`Remove the ${SECTION_FORMS[section].noun} ${name}?`}
      description="Jobs that run go on."
      action="Remove"
      danger
      mutation={remove}
      onSubmit={() => remove.mutate({ section, name }, { onSuccess: onClose })}
      onClose={onClose}
    />
  );
}
