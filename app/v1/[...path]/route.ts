export { GET, POST } from '../../ga4gh/tes/v1/[...path]/route';

export const dynamic = 'force-dynamic';
