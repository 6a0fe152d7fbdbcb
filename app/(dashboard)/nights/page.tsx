import type { Metadata } from 'next';

export { NightsPage as default } from '@/components/telescopes/nights-page';

export const metadata: Metadata = { title: 'Nights' };
