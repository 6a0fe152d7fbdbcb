import type { Metadata } from 'next';

export { NewWorkflowPage as default } from '@/components/workflow/new-workflow-page';

export const metadata: Metadata = { title: 'Submit a workflow' };
