'use client';
import type { ReactNode } from 'react';
import { Failure } from '@/components/ui/loaded';

export default function PageError({ error }: { error: Error }): ReactNode {
  return <Failure error={error} onRetry={() => location.reload()} />;
}
