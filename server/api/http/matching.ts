import { TRPCError } from '@trpc/server';
import { invalid } from '../../model/errors';
import { notFound } from '../errors';

interface Route {
  method: string;
  /** `{name}` stands for one part of the path, and `{path}` for the rest of it. */
  path: string;
}

export class WrongMethod extends TRPCError {
  constructor(readonly allowed: string[]) {
    super({ code: 'METHOD_NOT_SUPPORTED', message: `This path takes only ${allowed.join(', ')}.` });
  }
}

export type Matcher<Found> = (method: string, path: string) => { route: Found; fields: Record<string, string> };

/** The first route that fits. `hint` ends the message for a path that none has. */
export function matcher<Found extends Route>(routes: Found[], hint: string): Matcher<Found> {
  const patterns = routes.map((route) => {
    const source = route.path.replace(/\{(\w+)\}/g, (_, name) => `(?<${name}>${name === 'path' ? '.+' : '[^/]+'})`);
    return { route, pattern: new RegExp(`^${source}/?$`) };
  });
  return (method, path) => {
    const fitting = patterns.filter(({ pattern }) => pattern.test(path));
    if (!fitting.length) throw notFound(`There is no route ${method} ${path}. ${hint}`);
    const found = fitting.find(({ route }) => route.method === method);
    if (!found) throw new WrongMethod([...new Set(fitting.map(({ route }) => route.method))]);
    const fields = Object.entries(found.pattern.exec(path)?.groups ?? {});
    return {
      route: found.route,
      fields: Object.fromEntries(fields.map(([name, text]) => [name, decoded(name, text)])),
    };
  };
}

function decoded(name: string, text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw invalid(name, `"${text}" has a % that starts no escape; write it as %25`);
  }
}
