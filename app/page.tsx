import type { ReactNode } from 'react';
import { Logo } from '@/components/ui/logo';

export default function Page(): ReactNode {
  return (
    <main className="bg-night p-4">
      <Logo />
    </main>
  );
}
