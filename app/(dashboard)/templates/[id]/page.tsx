import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { TemplatePage } from '@/components/templates/template-page';

export const metadata: Metadata = { title: 'Template' };

export default async function Page({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  return <TemplatePage id={(await params).id} />;
}
