import { skipToken, useQuery } from '@tanstack/react-query';
import { ArrowRight } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useEffect, useEffectEvent, useId, useState } from 'react';
import { ID_PATTERN } from '@/server/model/ids';
import { LIMITS } from '@/server/model/limits';
import { api, ownPace } from '../api';
import { Dialog } from '../ui/dialog';
import { JOB_LOOKS } from '../ui/state-badge';
import { useDebounced } from '../ui/use-debounced';
import { type PageEntry, pageGroups } from './pages';
import { useViewer } from './viewer';

const MOST_JOBS = 6;
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

export function useGoToKey(onPress: () => void): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== 'k') return;
    event.preventDefault();
    onPress();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKey(event);
    addEventListener('keydown', listener);
    return () => removeEventListener('keydown', listener);
  }, []);
}

function useDestinations(text: string): PageEntry[] {
  const pages = pageGroups(useViewer().isAdmin).flatMap((group) => group.pages);
  const search = useDebounced(text, 150);
  const named = search && search === text && !ID_PATTERN.test(search);
  const jobs = useQuery(api.jobs.list.queryOptions(named ? { search, limit: MOST_JOBS } : skipToken, ownPace(false)));
  if (ID_PATTERN.test(text)) return [{ href: `/jobs/${text}`, label: `Job ${text}`, icon: ArrowRight }];
  return [
    ...pages.filter(({ label }) => label.toLowerCase().includes(text.toLowerCase())),
    ...(jobs.data?.rows ?? []).map(({ id, name, state }) => ({
      href: `/jobs/${id}`,
      label: `${id} ${name}`,
      icon: JOB_LOOKS[state].icon,
    })),
  ];
}

/** Reaches any page or job from the keyboard. */
export function GoTo({ onClose }: { onClose(): void }): ReactNode {
  const router = useRouter();
  const list = useId();
  const [text, setText] = useState('');
  const [steps, setSteps] = useState(0);
  const destinations = useDestinations(text.trim());
  const chosen = destinations.at(steps % destinations.length);

  function go({ href }: PageEntry): void {
    router.push(href);
    onClose();
  }

  return (
    <Dialog title="Go to" description="A page, or a job by its name or id" onClose={onClose}>
      <input
        role="combobox"
        aria-label="Page or job"
        aria-expanded={destinations.length > 0}
        aria-controls={list}
        aria-activedescendant={chosen && list + chosen.href}
        className="control h-9"
        maxLength={LIMITS.nameLength}
        value={text}
        onChange={({ target }) => {
          setText(target.value);
          setSteps(0);
        }}
        onKeyDown={(event) => {
          const step = STEPS[event.key];
          if (step || event.key === 'Enter') event.preventDefault();
          if (step) setSteps(steps + step);
          if (event.key === 'Enter' && chosen) go(chosen);
        }}
      />
      <div id={list} role="listbox" aria-label="Destinations" className="empty:hidden">
        {destinations.map((entry) => (
          <button
            key={entry.href}
            id={list + entry.href}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={entry === chosen}
            onClick={() => go(entry)}
            className="flex w-full items-center gap-2.5 rounded px-2.5 py-1.5 hover:bg-sunken aria-selected:bg-accent aria-selected:text-on-accent"
          >
            <entry.icon className="size-4 shrink-0 opacity-70" />
            <span className="truncate">{entry.label}</span>
          </button>
        ))}
      </div>
      {!destinations.length && <p className="text-muted">No page or job has that in its name.</p>}
    </Dialog>
  );
}
