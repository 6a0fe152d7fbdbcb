import { Ellipsis, type LucideIcon } from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import type { ReactNode } from 'react';
import { Button, IconButton } from './button';

export interface MenuItem {
  label: string;
  icon: LucideIcon;
  onSelect(): void;
}

export function Menu({ label, items }: { label: string; items: (MenuItem | false)[] }): ReactNode {
  const offered = items.filter((item) => item !== false);
  if (!offered.length) return null;
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>
        <IconButton label={label} icon={Ellipsis} />
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align="end"
          sideOffset={4}
          className="z-50 min-w-44 rounded-lg border bg-surface p-1 shadow-lg outline-none"
        >
          {offered.map(({ label, icon: Icon, onSelect }) => (
            <DropdownMenu.Item
              key={label}
              onSelect={onSelect}
              className="flex cursor-pointer items-center gap-2 rounded px-2 py-1.5 outline-none data-highlighted:bg-accent data-highlighted:text-on-accent"
            >
              <Icon className="size-4 opacity-70" />
              {label}
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

/** The same items side by side, where there is room for them. */
export function Buttons({ items }: { items: MenuItem[] }): ReactNode {
  return items.map(({ label, icon, onSelect }) => (
    <Button key={label} icon={icon} onClick={onSelect}>
      {label}
    </Button>
  ));
}
