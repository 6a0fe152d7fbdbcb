import type { Metadata } from 'next';

export { UsersPage as default } from '@/components/users/users-page';

export const metadata: Metadata = { title: 'Users' };
