import type { Metadata } from 'next';

export { ExpressionsPage as default } from '@/components/expressions/expressions-page';

export const metadata: Metadata = { title: 'Try an expression' };
