import type { Metadata } from 'next';

export { AuditPage as default } from '@/components/sharing/audit-page';

export const metadata: Metadata = { title: 'Audit log' };
