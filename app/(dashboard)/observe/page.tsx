import type { Metadata } from 'next';

export { ObservePage as default } from '@/components/observe/observe-page';

export const metadata: Metadata = { title: 'Observe' };
