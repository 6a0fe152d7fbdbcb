import { useMutation } from '@tanstack/react-query';
import {
  ChartBar,
  ChartGantt,
  CirclePlus,
  List,
  LogOut,
  Moon,
  Scale,
  Server,
  Settings,
  Sun,
  Users,
} from 'lucide-react';
import Link from 'next/link';
import { usePathname } from 'next/navigation';
import { useTheme } from 'next-themes';
import type { ReactNode } from 'react';
import { api } from '../api';
import { Logo } from '../ui/logo';
import { toastError } from '../ui/notice';
import { useViewer } from './viewer';

const PAGES = [
  { href: '/submit', label: 'Submit', icon: CirclePlus, also: '/new-workflow' },
  { href: '/queue', label: 'Queue', icon: List, also: '/jobs/' },
  { href: '/gantt', label: 'Gantt', icon: ChartGantt },
  { href: '/registry', label: 'Registry', icon: Server, also: '/new-resource' },
  { href: '/accounting', label: 'Accounting', icon: ChartBar },
  { href: '/sharing', label: 'Sharing', icon: Scale, forAdmins: true, also: '/audit' },
  { href: '/users', label: 'Users', icon: Users, forAdmins: true },
  { href: '/settings', label: 'Settings', icon: Settings },
];

const ITEM =
  'flex items-center rounded-md text-night-muted -outline-offset-2 outline-signal hover:bg-white/5 hover:text-night-ink';

export function Sidebar(): ReactNode {
  const viewer = useViewer();
  const path = usePathname();
  const { resolvedTheme, setTheme } = useTheme();
  const otherTheme = resolvedTheme === 'dark' ? 'light' : 'dark';
  // A full load, so that nothing of this account stays in memory.
  const signOut = useMutation(
    api.accounts.signOut.mutationOptions({ onSuccess: () => location.assign('/sign-in'), onError: toastError }),
  );

  return (
    <header className="z-30 flex flex-wrap items-center justify-between gap-y-1 bg-night p-2 lg:fixed lg:inset-y-0 lg:w-52 lg:flex-col lg:flex-nowrap lg:items-stretch lg:p-3">
      <Link href="/queue" className="rounded-md p-2.5 outline-signal lg:mt-3 lg:mb-4">
        <Logo />
      </Link>
      <nav
        aria-label="Pages"
        className="flex gap-0.5 max-lg:order-last max-lg:w-full max-lg:flex-wrap lg:flex-1 lg:flex-col"
      >
        {PAGES.filter(({ forAdmins }) => viewer.isAdmin || !forAdmins).map(
          ({ href, label, icon: Icon, also = href }) => (
            <Link
              key={href}
              href={href}
              aria-current={path.startsWith(href) || path.startsWith(also) ? 'page' : undefined}
              className={`${ITEM} group gap-x-2.5 gap-y-0.5 py-2 font-medium aria-[current]:bg-white/10 aria-[current]:text-night-ink max-sm:flex-1 max-sm:flex-col max-sm:text-xs sm:px-2.5`}
            >
              <Icon className="size-4 group-aria-[current]:text-signal" />
              {label}
            </Link>
          ),
        )}
      </nav>
      <div className="flex items-center border-white/10 lg:border-t lg:pt-3">
        <div className="min-w-0 flex-1 px-2.5 max-sm:hidden">
          <p className="truncate font-medium text-night-ink">{viewer.name}</p>
          <p className="text-xs text-night-muted capitalize">{viewer.role}</p>
        </div>
        <button
          type="button"
          className={`${ITEM} p-2`}
          title={`Use the ${otherTheme} theme`}
          onClick={() => setTheme(otherTheme)}
        >
          {otherTheme === 'dark' ? <Moon className="size-4" /> : <Sun className="size-4" />}
        </button>
        <button type="button" className={`${ITEM} p-2`} title="Sign out" onClick={() => signOut.mutate()}>
          <LogOut className="size-4" />
        </button>
      </div>
    </header>
  );
}
