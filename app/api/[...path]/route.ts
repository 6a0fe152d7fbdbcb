import { handleRequest } from '@/server/api/http/handler';
import { services } from '@/server/api/services';

export const dynamic = 'force-dynamic';

const handle = (request: Request): Promise<Response> => handleRequest(services(), request);

export { handle as DELETE, handle as GET, handle as PATCH, handle as POST, handle as PUT };
