import type { Metadata } from 'next';

export { NewTelescopePage as default } from '@/components/telescopes/new-telescope-page';

export const metadata: Metadata = { title: 'Add a telescope' };
