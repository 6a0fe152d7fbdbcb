import type { Metadata } from 'next';
import { notFound } from 'next/navigation';
import type { ReactNode } from 'react';
import { StudyPage } from '@/components/simulation/study-page';

export const metadata: Metadata = { title: 'Simulation' };

export default async function Page({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const { id } = await params;
  return /^\d+$/.test(id) ? <StudyPage id={Number(id)} /> : notFound();
}
