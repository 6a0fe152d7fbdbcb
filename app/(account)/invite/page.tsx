import type { Metadata } from 'next';

export { LinkPage as default } from '@/components/account/link-page';

export const metadata: Metadata = { title: 'Invitation' };
