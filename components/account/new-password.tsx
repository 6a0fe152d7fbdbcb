import { type ReactNode, useState } from 'react';
import { SHORTEST_PASSWORD } from '@/server/model/views';
import { Checkbox, Input } from '../ui/field';

export function NewPassword({ label }: { label: string }): ReactNode {
  const [shown, setShown] = useState(false);
  return (
    <>
      <Input
        label={label}
        name="password"
        type={shown ? 'text' : 'password'}
        autoComplete="new-password"
        required
        minLength={SHORTEST_PASSWORD}
        hint={`At least ${SHORTEST_PASSWORD} characters`}
      />
      <Checkbox label="Show it" checked={shown} onChange={() => setShown(!shown)} />
    </>
  );
}
