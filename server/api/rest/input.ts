// A procedure's input, gathered from the path, the query string, the body and the headers.
import { invalid } from '../../model/errors';
import { hasBody, type ProcedureRoute, type Schema, typesOf } from './routes';

export function inputFor(
  route: ProcedureRoute,
  inPath: Record<string, string>,
  { url, headers }: Request,
  body: Record<string, unknown>,
): Record<string, unknown> {
  const { fields, isForOne } = route;
  const query = new URL(url).searchParams;
  const input = new Map(hasBody(route) ? Object.entries(body) : []);
  const add = (name: string, value: unknown): void => {
    if (input.has(name) && JSON.stringify(input.get(name)) !== JSON.stringify(value)) {
      throw invalid(name, 'is given twice, with different values');
    }
    input.set(name, value);
  };
  for (const name of new Set(query.keys())) {
    const schema = fields[name] ?? {};
    const texts = query.getAll(name);
    if (typesOf(schema).includes('array')) {
      const items = texts.flatMap((text) => text.split(','));
      add(
        name,
        items.map((text) => fromText(text, (schema.items ?? {}) as Schema)),
      );
    } else for (const text of texts) add(name, fromText(text, schema));
  }
  for (const [name, text] of Object.entries(inPath)) {
    if (isForOne) add('ids', [text]);
    else add(name, fromText(text, fields[name] ?? {}));
  }
  const key = idempotencyKey(headers);
  if (key !== undefined && fields.idempotencyKey) add('idempotencyKey', key);
  return Object.fromEntries(input);
}

/** The header's standard puts the key in quotes, and most clients do not. */
export function idempotencyKey(headers: Headers): string | undefined {
  return headers.get('idempotency-key')?.replace(/^"(.*)"$/, '$1');
}

/** Text that does not fit stays text, for the procedure to refuse. */
function fromText(text: string, schema: Schema): unknown {
  const types = typesOf(schema);
  if (types.includes('string')) return text;
  if (types.includes('boolean') && /^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  return /^-?\d+(\.\d+)?$/.test(text) ? Number(text) : text;
}
