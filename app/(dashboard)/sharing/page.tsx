import type { Metadata } from 'next';

export { SharingPage as default } from '@/components/sharing/sharing-page';

export const metadata: Metadata = { title: 'Sharing' };
