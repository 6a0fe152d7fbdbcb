import {
  ChartBar,
  ChartGantt,
  CirclePlus,
  FlaskConical,
  House,
  LayoutTemplate,
  List,
  type LucideIcon,
  MoonStar,
  Scale,
  Server,
  Settings,
  Telescope,
  Users,
} from 'lucide-react';

export interface PageEntry {
  href: string;
  label: string;
  icon: LucideIcon;
  forAdmins?: boolean;
  /** The starts of other addresses that belong to it. */
  also?: string[];
}

/** The navigation, by the heading of each group. */
const GROUPS: Record<string, PageEntry[]> = {
  Jobs: [
    { href: '/', label: 'Overview', icon: House },
    { href: '/submit', label: 'Submit', icon: CirclePlus, also: ['/new-workflow'] },
    { href: '/templates', label: 'Templates', icon: LayoutTemplate, also: ['/new-template'] },
    { href: '/queue', label: 'Queue', icon: List, also: ['/jobs/'] },
    { href: '/gantt', label: 'Gantt', icon: ChartGantt },
  ],
  Sky: [
    { href: '/observe', label: 'Observe', icon: Telescope },
    { href: '/nights', label: 'Nights', icon: MoonStar },
  ],
  Grid: [
    { href: '/registry', label: 'Registry', icon: Server, also: ['/new-resource', '/new-telescope', '/expressions'] },
    { href: '/accounting', label: 'Accounting', icon: ChartBar },
    { href: '/simulations', label: 'Simulations', icon: FlaskConical },
  ],
  Manage: [
    { href: '/sharing', label: 'Sharing', icon: Scale, forAdmins: true, also: ['/audit'] },
    { href: '/users', label: 'Users', icon: Users, forAdmins: true },
    { href: '/settings', label: 'Settings', icon: Settings },
  ],
};

export function pageGroups(isAdmin: boolean): { heading: string; pages: PageEntry[] }[] {
  return Object.entries(GROUPS)
    .map(([heading, pages]) => ({ heading, pages: pages.filter(({ forAdmins }) => isAdmin || !forAdmins) }))
    .filter(({ pages }) => pages.length);
}

export function covers({ href, also = [] }: PageEntry, path: string): boolean {
  return path === href || [`${href}/`, ...also].some((start) => path.startsWith(start));
}
