import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ResourcePage } from '@/components/registry/resource-page';

interface Props {
  params: Promise<{ name: string }>;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: decodeURIComponent((await params).name) };
}

export default async function Page({ params }: Props): Promise<ReactNode> {
  return <ResourcePage name={decodeURIComponent((await params).name)} />;
}
