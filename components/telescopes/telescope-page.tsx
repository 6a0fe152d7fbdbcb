import { useMutation } from '@tanstack/react-query';
import { Pencil, RotateCw, Trash2, Users } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { KIND_LABELS } from '@/server/model/kinds';
import type { ResourceFile } from '@/server/model/resource';
import type { ResourceDetail } from '@/server/model/views';
import { api } from '../api';
import { useForm } from '../form/use-form';
import { ShareDialog } from '../logins/dialogs';
import { DrainedNotice, JobsLink, useDrainSwitch } from '../registry/controls';
import { RemoveDialog } from '../registry/dialogs';
import { useViewer } from '../shell/viewer';
import { Button } from '../ui/button';
import { FormDialog } from '../ui/dialog';
import { Loaded } from '../ui/loaded';
import { Menu } from '../ui/menu';
import { Notice } from '../ui/notice';
import { PageHeader } from '../ui/page-header';
import { TelescopeBadge } from './parts';
import { Plan } from './plan';
import { ClearDialog, StopSwitch } from './safety';
import { InstrumentCard, Status, WeatherCard } from './telescope-cards';
import { TelescopeFields } from './telescope-fields';
import { TELESCOPE_FORM } from './telescope-form';
import { useTelescopes } from './use-telescopes';

const REFRESH_MILLISECONDS = 3000;

export function TelescopePage({ resource }: { resource: ResourceDetail }): ReactNode {
  const { isAdmin, isOperator } = useViewer();
  const query = useTelescopes(REFRESH_MILLISECONDS);
  const [open, setOpen] = useState<'edit' | 'share' | 'clear' | 'remove'>();
  const drain = useDrainSwitch(resource);
  const {
    name,
    kind,
    description,

    usable,
    logins: [login],
  } = resource;
  const telescope = query.data?.find((one) => one.name === name);
  const onClose = (): void => setOpen(undefined);
  return (
    <>
      <PageHeader
        title={
          <>
            {name} {telescope && <TelescopeBadge state={telescope.state} />}
          </>
        }
        description={[KIND_LABELS[kind], description].filter(Boolean).join(' · ')}
      >
        <JobsLink resource={resource} />
        {telescope && <StopSwitch telescope={telescope} />}
        {isAdmin && (
          <Button icon={Pencil} onClick={() => setOpen('edit')}>
            Edit
          </Button>
        )}
        {isOperator && (
          <Menu
            label="More actions"
            items={[
              drain,
              { label: 'Forget its failures', icon: RotateCw, onSelect: () => setOpen('clear') },
              isAdmin &&
                login !== undefined && { label: 'Who may use it', icon: Users, onSelect: () => setOpen('share') },
              isAdmin && { label: 'Remove', icon: Trash2, onSelect: () => setOpen('remove') },
            ]}
          />
        )}
      </PageHeader>
      <DrainedNotice resource={resource} />
      {!usable && <Notice>Your observations cannot go here until an admin shares it with you.</Notice>}
      <Loaded query={{ ...query, data: telescope }}>
        {(telescope) => (
          <div className="grid gap-5 md:auto-cols-fr md:grid-flow-col">
            <Status telescope={telescope} />
            <InstrumentCard telescope={telescope} />
            {telescope.weather && <WeatherCard weather={telescope.weather} />}
          </div>
        )}
      </Loaded>
      <Plan only={name} />
      {open === 'edit' && <EditDialog {...{ resource, onClose }} />}
      {open === 'share' && login && <ShareDialog {...{ login, onClose }} />}
      {open === 'clear' && <ClearDialog {...{ name, onClose }} />}
      {open === 'remove' && <RemoveDialog {...{ resource, onClose }} />}
    </>
  );
}

function EditDialog({
  resource: { name, kind, config },
  onClose,
}: {
  resource: ResourceDetail;
  onClose(): void;
}): ReactNode {
  const form = useForm<unknown, ResourceFile>(TELESCOPE_FORM, config ?? { name, kind });
  const update = useMutation(api.resources.update.mutationOptions({ onSuccess: onClose }));
  return (
    <FormDialog
      title={`Edit ${name}`}
      description="The nights are planned again with what you save."
      action="Save"
      mutation={update}
      onSubmit={() => form.check() && update.mutate({ name, config: form.input })}
      onClose={onClose}
    >
      <TelescopeFields form={form} isNew={false} />
    </FormDialog>
  );
}
