import { useMutation } from '@tanstack/react-query';
import clsx from 'clsx';
import { LogOut, Menu, Moon, Search, Sun, X } from 'lucide-react';
import Link from 'next/link';
import { usePathname } from 'next/navigation';
import { useTheme } from 'next-themes';
import { type ReactNode, useState } from 'react';
import { api } from '../api';
import { NoticeBell } from '../notices/bell';
import { Logo } from '../ui/logo';
import { toastError } from '../ui/notice';
import { BarButton, ITEM } from './bar-button';
import { GoTo, useGoToKey } from './go-to';
import { covers, pageGroups } from './pages';
import { useViewer } from './viewer';

/** A column beside the page, or on a narrow screen a bar above it that unfolds. */
export function Sidebar(): ReactNode {
  const [unfolded, setUnfolded] = useState(false);
  const [searching, setSearching] = useState(false);
  useGoToKey(() => setSearching(true));
  return (
    <header className="z-30 flex flex-col bg-night p-2 lg:fixed lg:inset-y-0 lg:w-52 lg:p-3">
      <div className="flex items-center lg:mt-2">
        <Link href="/" className="mr-auto rounded-md p-2.5 pr-0 outline-signal">
          <Logo />
        </Link>
        <BarButton title="Go to a page or a job (Ctrl+K)" icon={Search} onClick={() => setSearching(true)} />
        <NoticeBell />
        <BarButton
          title="Menu"
          icon={unfolded ? X : Menu}
          className="lg:hidden"
          aria-expanded={unfolded}
          onClick={() => setUnfolded(!unfolded)}
        />
      </div>
      <div className={clsx('flex min-h-0 flex-1 flex-col gap-3', !unfolded && 'max-lg:hidden')}>
        <Pages onChoose={() => setUnfolded(false)} />
        <Account />
      </div>
      {searching && <GoTo onClose={() => setSearching(false)} />}
    </header>
  );
}

function Pages({ onChoose }: { onChoose(): void }): ReactNode {
  const path = usePathname();
  return (
    <nav aria-label="Pages" className="flex-1 overflow-y-auto">
      {pageGroups(useViewer().isAdmin).map(({ heading, pages }) => (
        <div key={heading} className="grid gap-px max-lg:grid-cols-2 sm:max-lg:grid-cols-5">
          <p className="col-span-full px-2.5 pt-4 pb-1 text-[11px] font-medium tracking-wider text-night-muted uppercase">
            {heading}
          </p>
          {pages.map((page) => (
            <Link
              key={page.href}
              href={page.href}
              aria-current={covers(page, path) ? 'page' : undefined}
              onClick={onChoose}
              className={`${ITEM} group gap-2.5 px-2.5 py-2 font-medium aria-[current]:bg-white/10 aria-[current]:text-night-ink lg:py-1.5`}
            >
              <page.icon className="size-4 group-aria-[current]:text-signal" />
              {page.label}
            </Link>
          ))}
        </div>
      ))}
    </nav>
  );
}

function Account(): ReactNode {
  const { name, role } = useViewer();
  const { resolvedTheme, setTheme } = useTheme();
  const otherTheme = resolvedTheme === 'dark' ? 'light' : 'dark';
  // A full load, so that nothing of this account stays in memory.
  const signOut = useMutation(
    api.accounts.signOut.mutationOptions({ onSuccess: () => location.assign('/sign-in'), onError: toastError }),
  );
  return (
    <div className="flex items-center border-t border-white/10 pt-3 max-lg:pb-1">
      <div className="min-w-0 flex-1 px-2.5">
        <p className="truncate font-medium text-night-ink">{name}</p>
        <p className="text-xs text-night-muted capitalize">{role}</p>
      </div>
      <BarButton
        title={`Use the ${otherTheme} theme`}
        icon={otherTheme === 'dark' ? Moon : Sun}
        onClick={() => setTheme(otherTheme)}
      />
      <BarButton title="Sign out" icon={LogOut} onClick={() => signOut.mutate()} />
    </div>
  );
}
