import type { Metadata } from 'next';

export { GanttPage as default } from '@/components/gantt/gantt-page';

export const metadata: Metadata = { title: 'Gantt' };
