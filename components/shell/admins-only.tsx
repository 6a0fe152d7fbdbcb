import { Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { Empty } from '../ui/empty';
import { useViewer } from './viewer';

export function AdminsOnly({ children }: { children: ReactNode }): ReactNode {
  return useViewer().isAdmin ? children : <Empty icon={Lock} title="This page is for admins" />;
}
