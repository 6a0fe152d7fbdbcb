import type { Metadata } from 'next';

export { NewResourcePage as default } from '@/components/registry/new-resource-page';

export const metadata: Metadata = { title: 'Add a resource' };
