import { services } from '@/server/api/services';
import { handleTes } from '@/server/api/tes/handler';

export const dynamic = 'force-dynamic';

const handle = (request: Request): Promise<Response> => handleTes(services(), request);

export { handle as GET, handle as POST };
