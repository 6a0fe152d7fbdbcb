import type { Metadata } from 'next';

export { AccountingPage as default } from '@/components/accounting/accounting-page';

export const metadata: Metadata = { title: 'Accounting' };
