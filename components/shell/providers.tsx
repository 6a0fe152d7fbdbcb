'use client';
import { QueryClientProvider } from '@tanstack/react-query';
import { ThemeProvider } from 'next-themes';
import type { ReactNode } from 'react';
import { Toaster } from 'sonner';
import { queryClient } from '../api';

const TOAST = { className: 'border-edge! bg-surface! font-sans text-ink! **:text-ink!' };

export function Providers({ children, nonce }: { children: ReactNode; nonce?: string }): ReactNode {
  return (
    <ThemeProvider attribute="class" nonce={nonce} disableTransitionOnChange>
      <QueryClientProvider client={queryClient}>{children}</QueryClientProvider>
      <Toaster toastOptions={TOAST} />
    </ThemeProvider>
  );
}
