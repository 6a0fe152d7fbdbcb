// Gives every query and mutation a method and a path, from its name and its input.
import type { AnyTRPCProcedure } from '@trpc/server';
import { z } from 'zod';
import { appRouter } from '../router';

export type Schema = z.core.JSONSchema.JSONSchema;
export type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

export interface Route {
  method: Method;
  /** Such as /jobs/{id}/why. */
  path: string;
}

export interface ProcedureRoute extends Route {
  /** Such as jobs.why. */
  name: string;
  type: 'query' | 'mutation';
  status: 200 | 201;
  fields: Record<string, Schema>;
  required: string[];
  /** Whether the path's `id` stands for a list of one in `ids`. */
  isForOne?: boolean;
}

type Procedure = Pick<ProcedureRoute, 'name' | 'type' | 'fields' | 'required'>;

export const REST_PATH = '/api/v1';

const CREATING = ['submit', 'add', 'create'];
const ON_ITEM: Record<string, Method> = { get: 'GET', update: 'PUT', remove: 'DELETE', revoke: 'DELETE' };

/** Where the rules would mislead. */
const EXCEPTIONS: Record<string, Route> = {
  'agents.createToken': { method: 'POST', path: '/agents/tokens' },
  'agents.revokeToken': { method: 'DELETE', path: '/agents/tokens/{id}' },
  'jobs.readScript': { method: 'POST', path: '/jobs/read-script' },
  'jobs.readRequests': { method: 'POST', path: '/jobs/read-requests' },
  'notices.chooseMail': { method: 'PUT', path: '/notices/mail' },
  'templates.submit': { method: 'POST', path: '/templates/{template}/jobs' },
  'templates.save': { method: 'POST', path: '/templates' },
  'uploads.missing': { method: 'POST', path: '/files/missing' },
  'users.invite': { method: 'POST', path: '/invitations' },
  'users.invitations': { method: 'GET', path: '/invitations' },
  'users.revokeInvitation': { method: 'DELETE', path: '/invitations/{id}' },
  'users.update': { method: 'PATCH', path: '/users/{id}' },
};

export const hasBody = ({ method }: Route): boolean => method !== 'GET' && method !== 'DELETE';

export const pathFields = ({ path }: Route): string[] => path.match(/(?<=\{)\w+(?=\})/g) ?? [];

/** Those without a field in their path come first, so that /jobs/counts is not taken for a job. */
export function procedureRoutes(): ProcedureRoute[] {
  const procedures = Object.entries(appRouter._def.procedures as unknown as Record<string, AnyTRPCProcedure>).flatMap(
    ([name, { _def }]): Procedure | [] =>
      _def.type === 'subscription' ? [] : { name, type: _def.type, ...inputOf(_def.inputs as z.ZodType[]) },
  );
  const byName = new Map(procedures.map((procedure) => [procedure.name, procedure]));
  return procedures
    .flatMap((procedure) => routesOf(procedure, byName))
    .sort((a, b) => pathFields(a).length - pathFields(b).length);
}

function inputOf(parts: z.ZodType[]): Pick<Procedure, 'fields' | 'required'> {
  const schemas = parts.map((part) => z.toJSONSchema(part, { io: 'input', unrepresentable: 'any' }));
  return {
    fields: Object.assign({}, ...schemas.map(({ properties }) => properties)),
    required: schemas.flatMap(({ required = [] }) => required),
  };
}

function routesOf(procedure: Procedure, all: Map<string, Procedure>): ProcedureRoute[] {
  const { name, type, fields, required } = procedure;
  const [, group = '', verb = ''] = /^(.*)\.(\w+)$/.exec(name) ?? [];
  const status = CREATING.includes(verb) ? 201 : 200;
  const at = (method: Method, ...parts: (string | undefined)[]): ProcedureRoute => ({
    ...procedure,
    method,
    path: ['', ...[...group.split('.'), ...parts].flatMap((part) => (part ? hyphenated(part) : []))].join('/'),
    status,
  });
  const exception = EXCEPTIONS[name];
  if (exception) return [{ ...procedure, ...exception, status }];
  const method = type === 'query' && Object.values(fields).every(fitsQueryString) ? 'GET' : 'POST';
  if (CREATING.includes(verb) || (verb === 'list' && method === 'GET')) return [at(method)];
  if (type === 'mutation' && required.includes('ids')) {
    return [at(method, verb), { ...at(method, '{id}', verb), isForOne: true }];
  }
  // An item is named by its id, or by what the group's `get` asks for.
  const keyField = ['id', all.get(`${group}.get`)?.required[0]].find((field) => field && required.includes(field));
  const key = keyField && `{${keyField}}`;
  const onItem = key && ON_ITEM[verb];
  return [onItem ? at(onItem, key) : at(method, key, verb)];
}

const hyphenated = (word: string): string => word.replace(/[A-Z]/g, '-$&').toLowerCase();

/** The JSON types that a value may have. None are known of a document, which its procedure checks. */
export function typesOf(schema: Schema): string[] {
  return [schema.type ?? [], (schema.anyOf ?? []).flatMap(typesOf)].flat();
}

function fitsQueryString(schema: Schema): boolean {
  const types = typesOf(schema);
  if (types.includes('array')) return fitsQueryString((schema.items ?? {}) as Schema);
  return types.length > 0 && !types.includes('object');
}
