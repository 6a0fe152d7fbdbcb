import type { Metadata } from 'next';

export { TemplatesPage as default } from '@/components/templates/templates-page';

export const metadata: Metadata = { title: 'Templates' };
