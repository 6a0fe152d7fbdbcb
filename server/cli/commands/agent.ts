import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { Home } from '../../agent/home';
import { Unwelcome } from '../../agent/link';
import { installService } from '../../agent/service';
import { checkMachine, enrol, type Member, openAgent, readPolicy, type Settings } from '../../agent/setup';
import { LEASE_SECONDS } from '../../model/agent';
import { invalid, messageOf } from '../../model/errors';
import * as field from '../../model/fields';
import type { Preset } from '../../model/kinds';
import { readUserFile } from '../files';
import { type JsonOption, print, tell } from '../output';
import { located } from '../problems';

interface Options extends JsonOption {
  server?: string;
  tokenFile?: string;
  dir?: string;
  workdir?: string;
  name?: string;
  policy?: string;
  preset?: Preset;
  cpus?: number;
  memory?: string;
  lease?: string;
  for?: string;
  exitIdle?: string;
  transient?: boolean;
  unitDir?: string;
}

const address = field.scalar((text) => {
  if (/^https?:\/\//.test(text) && URL.canParse(text)) return text.replace(/\/+$/, '');
  throw new RangeError(`"${text}" is not an address such as https://grid.example.org`);
});

const flags = field.fields({
  server: address.optional(),
  name: field.word.optional(),
  memory: field.size.optional(),
  lease: field.duration
    .refine((seconds) => seconds >= LEASE_SECONDS.least && seconds <= LEASE_SECONDS.most, 'must be from 2s to 1d')
    .optional(),
  for: field.duration.optional(),
  'exit-idle': field.duration.optional(),
});

/** Reads the options and the policy first, so that a slip in either does not spend the token. */
async function prepare(options: Options): Promise<{ home: Home; member: Member; settings: Settings }> {
  const { server, name, memory, lease, exitIdle, tokenFile, cpus, preset } = options;
  const given = await located(
    (problem) => ({ ...problem, path: `--${problem.path}` }),
    () => field.validate(flags, { server, name, memory, lease, for: options.for, 'exit-idle': exitIdle }),
  );
  const settings: Settings = {
    ...{ cpus, preset, memoryBytes: given.memory, leaseSeconds: given.lease, exitIdleSeconds: given['exit-idle'] },
    policyFile: options.policy && resolve(options.policy),
    workdir: options.workdir && resolve(options.workdir),
    goneBy: given.for && performance.timeOrigin + given.for * 1000,
  };
  const token = (tokenFile ? await readUserFile(tokenFile) : process.env.GRIDBROKER_JOIN)?.trim();
  if (token && !/^[\w-]+$/.test(token)) throw invalid('', 'that is not a join token', { file: tokenFile });
  const home = new Home(resolve(options.dir ?? join(homedir(), '.local/share/gridbroker-agent')));
  readPolicy(home, settings);
  const member = await enrol(home, {
    url: given.server,
    token,
    name: given.name,
    transient: options.transient ?? false,
  });
  return { home, member, settings };
}

export async function offer(options: Options): Promise<void> {
  const { home, member, settings } = await prepare(options);
  const agent = await openAgent(home, member, settings, tell);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => agent.leave('The agent was stopped.'));
  const { url, joined } = member;
  print(
    options,
    { name: joined.name, url },
    () => `Offering this machine to ${url} as ${joined.name}. Ctrl-C withdraws it.`,
  );
  try {
    await agent.run();
    if (member.transient) await home.removeIdentity();
  } catch (error) {
    tell(messageOf(error));
    process.exitCode = error instanceof Unwelcome ? 2 : 1;
  }
  // Its waiting shells and calls would keep the process alive.
  process.exit();
}

/** Joins now, so that the unit holds no token. */
export async function install(options: Options): Promise<void> {
  const { home, member, settings } = await prepare(options);
  await checkMachine(home, member, settings);
  home.release();
  const { preset, cpus, memory, lease } = options;
  const kept = { dir: home.path, workdir: settings.workdir, policy: settings.policyFile, preset, cpus, memory, lease };
  const words = Object.entries(kept).flatMap(([name, value]) => (value ? [`--${name}`, `${value}`] : []));
  const program = realpathSync(process.argv[1] as string);
  const { unit, problems } = installService([process.execPath, program, 'agent', ...words], options.unitDir);
  if (problems.length) throw new Error(`Wrote ${unit}, but these steps failed:\n${problems.join('\n')}`);
  const { name } = member.joined;
  print(options, { name, unit }, () => `Joined as ${name}, and ${options.unitDir ? 'wrote' : 'started'} ${unit}.`);
}
