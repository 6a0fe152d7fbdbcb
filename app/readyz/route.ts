import { health } from '@/server/api/http/health';
import { services } from '@/server/api/services';

export const dynamic = 'force-dynamic';

export function GET(): Promise<Response> {
  return health(services(), ['database', 'disk']);
}
