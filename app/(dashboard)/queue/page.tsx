import type { Metadata } from 'next';

export { QueuePage as default } from '@/components/queue/queue-page';

export const metadata: Metadata = { title: 'Queue' };
