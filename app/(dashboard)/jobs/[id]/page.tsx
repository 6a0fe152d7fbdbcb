import type { Metadata } from 'next';
import { notFound } from 'next/navigation';
import type { ReactNode } from 'react';
import { JobPage } from '@/components/job/job-page';
import { ID_PATTERN } from '@/server/model/ids';

interface Props {
  params: Promise<{ id: string }>;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: `Job ${(await params).id}` };
}

export default async function Page({ params }: Props): Promise<ReactNode> {
  const { id } = await params;
  return ID_PATTERN.test(id) ? <JobPage id={id} /> : notFound();
}
