import type { Metadata } from 'next';

export { SetupPage as default } from '@/components/account/setup-page';

export const metadata: Metadata = { title: 'Your account' };
