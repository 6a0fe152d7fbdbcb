export { GET } from '../api/[...path]/route';

export const dynamic = 'force-dynamic';
