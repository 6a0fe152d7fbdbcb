import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Sharing } from '@/server/model/resource';
import { api } from '../api';
import { Checkbox, Select } from '../ui/field';

export const SHARING_LABELS: Record<Sharing, string> = {
  private: 'Its owner',
  admins: 'All admins',
  everyone: 'Everyone',
};

export interface Audience {
  sharing: Sharing;
  /** User ids. */
  grants: string[];
}

interface AudienceProps {
  label: string;
  ownerId: string;
  value: Audience;
  onChange(value: Audience): void;
}

/** Whose jobs may run somewhere, beside its owner's. */
export function AudienceFields({ label, ownerId, value: { sharing, grants }, onChange }: AudienceProps): ReactNode {
  const people = useQuery(api.users.people.queryOptions()).data?.filter(({ id }) => id !== ownerId) ?? [];
  return (
    <>
      <Select
        label={label}
        choices={Object.entries(SHARING_LABELS)}
        value={sharing}
        onChange={({ target }) => onChange({ sharing: target.value as Sharing, grants })}
      />
      {sharing !== 'everyone' && people.length > 0 && (
        <fieldset className="max-h-64 space-y-2 overflow-y-auto">
          <legend className="font-medium">And to</legend>
          {people.map(({ id, name }) => (
            <Checkbox
              key={id}
              label={name}
              checked={grants.includes(id)}
              onChange={({ target }) =>
                onChange({ sharing, grants: target.checked ? [...grants, id] : grants.filter((other) => other !== id) })
              }
            />
          ))}
        </fieldset>
      )}
    </>
  );
}

/** For the login of a resource that is being added. The form reads it as "sharing". */
export function OpenToField({ hint }: { hint?: string }): ReactNode {
  return (
    <Select
      label="Open to"
      name="sharing"
      hint={hint}
      choices={Object.entries({ ...SHARING_LABELS, private: 'Only me' })}
    />
  );
}
