// Filters live in the address, so that a view can be shared and Back returns to it.
import { useSearchParams } from 'next/navigation';
import { useState } from 'react';
import { useDebounced } from './use-debounced';

/** Empty text takes a parameter away. */
export function setInAddress(values: Record<string, string>): void {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(values)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  history.replaceState(null, '', url);
}

export function useAddress(name: string): [value: string, set: (value: string) => void] {
  return [useSearchParams().get(name) ?? '', (value) => setInAddress({ [name]: value })];
}

export function useAddressFlag(name: string): [value: boolean, toggle: () => void] {
  const [value, set] = useAddress(name);
  return [Boolean(value), () => set(value ? '' : 'true')];
}

export interface Search {
  /** Trimmed, once the typing has paused. */
  text: string;
  typed: string;
  type(text: string): void;
}

/** The address follows a moment late, so what is typed is kept here too. */
export function useSearch(name = 'search'): Search {
  const [inAddress, setAddress] = useAddress(name);
  const [typed, setTyped] = useState(inAddress);
  function type(text: string): void {
    setTyped(text);
    setAddress(text);
  }
  return { text: useDebounced(typed.trim()), typed, type };
}
