import type { Metadata } from 'next';

export { TemplateEditorPage as default } from '@/components/templates/editor-page';

export const metadata: Metadata = { title: 'Template' };
