// The filters that the queue and the Gantt chart share, under the same names in the address.
import type { ReactNode } from 'react';
import { useResourceNames } from '../registry/use-resource-names';
import { useAddress, useAddressFlag } from '../ui/address';
import { Checkbox, type Choices, Options } from '../ui/field';

export function AddressSelect({ label, name, choices }: { label: string; name: string; choices: Choices }): ReactNode {
  const [value, set] = useAddress(name);
  return (
    <select
      aria-label={label}
      className="control h-8.5 w-auto max-w-44"
      value={value}
      onChange={({ target }) => set(target.value)}
    >
      <Options choices={[['', `Any ${label.toLowerCase()}`], ...choices]} />
    </select>
  );
}

export function useScope(): { resource?: string; mine: boolean } {
  return { resource: useAddress('resource')[0] || undefined, mine: useAddressFlag('mine')[0] };
}

export function ScopeFilters(): ReactNode {
  const [mine, toggleMine] = useAddressFlag('mine');
  const resources = useResourceNames(useScope().resource ?? '');
  return (
    <>
      <AddressSelect label="Resource" name="resource" choices={resources.map((name) => [name, name])} />
      <Checkbox className="mx-1" label="Only mine" checked={mine} onChange={toggleMine} />
    </>
  );
}
