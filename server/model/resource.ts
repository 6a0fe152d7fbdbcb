import type { z } from 'zod';
import * as field from './fields';
import { BATCH_KINDS, RESOURCE_KINDS } from './kinds';
import { remotePath } from './paths';
import { pilotSettings } from './pilots';
import { siteSettings } from './settings';
import { checkTelescope, telescopeShape } from './telescope';

const serverPath = field.scalar(remotePath);

/** It is written into directives, so it keeps to characters that every scheduler takes. */
const workdir = field
  .scalar(remotePath)
  .refine((path) => /^~?[\w./@+-]*$/.test(path), 'may hold only letters, digits and _ . / @ + -');

/** Text that looks like a number or a boolean is one, as in a ClassAd. */
const attribute = field.scalar((text) =>
  /^-?(0|[1-9]\d*)(\.\d+)?$/.test(text) ? Number(text) : /^(true|false)$/i.test(text) ? /^t/i.test(text) : text,
);

export const attributes: z.ZodType<Record<string, field.Scalar>, Record<string, field.Scalar>> = field.mappingOf(
  /^[A-Za-z_]\w*$/,
  'an attribute name',
  attribute,
);

const resourceShape = {
  name: field.word,
  kind: field.oneOf(RESOURCE_KINDS),
  description: field.text(500).optional(),
  /** Shell lines run before the scheduler's commands. */
  setup: field.shellLines.optional(),
  /** The partitions to use. All, when absent. */
  partitions: field.listOf(field.word).optional(),
  /** Added to the ad of each target. */
  attributes: attributes.optional(),
  /** What a job's ad must satisfy. */
  requirements: field.expression.optional(),
  /** Relative to other resources: at 2, a job is expected to take half its time. */
  speed: field.factor(0, 1000).optional(),
  /** Jobs that each login keeps pending while the site is busy. */
  allowance: field.wholeNumber(0, 1_000_000).optional(),
  /** Between status queries. */
  interval: field.duration.optional(),
  /** The longest that one of the scheduler's commands may take. */
  timeout: field.duration.optional(),
  /** For `local`: offer this much instead of the whole machine. */
  cpus: field.wholeNumber(1, 100_000).optional(),
  memory: field.size.optional(),
  /** Switches pilots on, at a resource with a queue. */
  pilots: pilotSettings.optional(),
  ...siteSettings.shape,
  ...telescopeShape,
};

const sshShape = { host: field.host, port: field.port.optional(), knownHostsFile: serverPath.optional() };

const loginShape = {
  /** The local account that submits, instead of ssh. */
  runAs: field.account.optional(),
  workdir: workdir.optional(),
  /** The allocation that jobs are charged to unless they name another. */
  account: field.word.optional(),
  /** Used only by jobs that name this resource or this account. */
  metered: field.flag.optional(),
};

const mayHavePilots = ({ kind, pilots }: { kind: string; pilots?: unknown }): boolean =>
  !pilots || BATCH_KINDS.some((batch) => batch === kind);
const NO_QUEUE = { path: ['pilots'], message: 'are only for a batch system' };

const resourceFields = field
  .fields({ ...resourceShape, ssh: field.fields(sshShape).optional() })
  .refine(mayHavePilots, NO_QUEUE)
  .superRefine(checkTelescope);
const loginFields = field.fields({
  ...loginShape,
  user: field.account.optional(),
  identityFile: serverPath.optional(),
});
const fileFields = field
  .fields({
    ...resourceShape,
    ...loginShape,
    ssh: field.fields({ ...sshShape, user: field.account.optional(), identityFile: serverPath.optional() }).optional(),
  })
  .refine(mayHavePilots, NO_QUEUE)
  .superRefine(checkTelescope);

/** A resource without its logins. The store keeps it as written; this schema reads it. */
export const resourceConfig: z.ZodType<ResourceConfig, ResourceInput> = resourceFields;
export type ResourceConfig = z.output<typeof resourceFields>;
export type ResourceInput = z.input<typeof resourceFields>;

/** One account on a resource. `user` and `identityFile` are ssh's. Only admins may set `runAs` and `identityFile`. */
export const loginConfig: z.ZodType<LoginConfig, LoginInput> = loginFields;
export type LoginConfig = z.output<typeof loginFields>;
export type LoginInput = z.input<typeof loginFields>;

/** resource.yaml: a resource, and the login of the admin who adds it. */
export type ResourceFile = z.input<typeof fileFields>;
export const resourceFile: z.ZodType<z.output<typeof fileFields>, ResourceFile> = fileFields.refine(
  (file) => !(file.ssh && file.runAs),
  { path: ['runAs'], message: 'give ssh or runAs, not both' },
);

export function splitResourceFile(file: ResourceFile): { resource: ResourceInput; login: LoginInput } {
  const { runAs, workdir, account, metered, ssh, ...resource } = file;
  return {
    resource: { ...resource, ssh: ssh && { host: ssh.host, port: ssh.port, knownHostsFile: ssh.knownHostsFile } },
    login: { runAs, workdir, account, metered, user: ssh?.user, identityFile: ssh?.identityFile },
  };
}

export function joinResourceFile(
  resource: ResourceInput,
  { user, identityFile, ...login }: LoginInput = {},
): ResourceFile {
  return { ...resource, ...login, ssh: resource.ssh && { ...resource.ssh, user, identityFile } };
}

/** Who may run under a login, beside its owner. */
export type Sharing = 'private' | 'admins' | 'everyone';

export interface HostKey {
  type: string;
  fingerprint: string;
  /** In the format of known_hosts. */
  line: string;
}

/** A turn in signing in to a site that asks for a password or a one-time code. */
export type SignInStep = { state: 'prompt'; prompt: string } | { state: 'done' } | { state: 'failed'; message: string };

/** One step of "Test connection". The list stops at the first that failed. */
export interface TestStep {
  name: string;
  ok: boolean;
  detail: string;
  milliseconds: number;
}
