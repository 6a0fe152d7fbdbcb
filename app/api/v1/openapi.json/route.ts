import document from '@/server/api/generated/openapi.json';

export const dynamic = 'force-static';

export const GET = (): Response => Response.json(document);
