import type { ReactNode } from 'react';
import { LIMITS } from '@/server/model/limits';
import type { Search } from './address';

export function SearchBox({ label, search }: { label: string; search: Search }): ReactNode {
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      maxLength={LIMITS.nameLength}
      className="control h-8.5 w-44 grow sm:w-56 sm:grow-0"
      value={search.typed}
      onChange={({ target }) => search.type(target.value)}
    />
  );
}
