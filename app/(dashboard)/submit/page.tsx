import type { Metadata } from 'next';

export { SubmitPage as default } from '@/components/submit/submit-page';

export const metadata: Metadata = { title: 'Submit' };
