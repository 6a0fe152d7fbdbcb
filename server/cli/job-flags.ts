// The flags by which `submit` and `translate` override a file.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { BATCH_KINDS, type BatchKind } from '../model/kinds';

const SINGLE = {
  name: ['--name <name>', 'the name shown in the queue'],
  cpus: ['--cpus <count>', 'cpus in all'],
  nodes: ['--nodes <count>', 'nodes to spread them over'],
  memory: ['--memory <size>', 'memory per node, such as 8G'],
  memoryPerCpu: ['--memory-per-cpu <size>', 'memory per cpu instead'],
  disk: ['--disk <size>', 'scratch space'],
  time: ['--time <time>', 'the longest it may run, such as 90m or 01:30:00'],
  gpus: ['--gpus <gpus>', 'GPUs per node, such as 2 or a100:2'],
  array: ['--array <indices>', 'such as 1-100, 0-90:10 or 1-100%5'],
  resource: ['--resource <name>', 'run only there'],
  partition: ['--partition <name>', 'run only in that partition'],
  account: ['--account <name>', 'the allocation to charge'],
  qos: ['--qos <name>', 'the quality of service'],
  queue: ['--queue <name>', "one of the broker's queues"],
  project: ['--project <name>', 'the project that it counts for'],
  priority: ['--priority <number>', 'from -1023 to 0, or for operators to 1024'],
  deadline: ['--deadline <date>', 'when it should have ended, such as "2027-03-01 08:00"'],
  acceptableWait: ['--acceptable-wait <time>', 'the longest wait that you would be content with'],
  requirements: ['--requirements <expression>', 'a ClassAd expression that the target must satisfy'],
  rank: ['--rank <expression>', 'a ClassAd expression; higher is better'],
  retries: ['--retries <count>', 'further tries after a failure'],
  workdir: ['--workdir <path>', 'run in this existing directory on the resource'],
} as const;

const REPEATED = {
  after: ['--after <id>', 'a job that must succeed first'],
  licences: ['--licences <name:count>', 'a counted licence that it needs'],
  inputs: ['--inputs <path>', 'a file, folder or pattern to send, relative to the job file'],
  outputs: ['--outputs <path>', 'a file, folder or pattern to bring back'],
} as const;

/** Only those that were given are present. */
export type JobFlags = { [Key in keyof typeof SINGLE]?: string } & { [Key in keyof typeof REPEATED]?: string[] } & {
  env?: Record<string, string>;
  sweep?: Record<string, string>;
  from?: BatchKind;
};

export function addVariable(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Write NAME=value.');
  return { ...earlier, [name]: value };
}

export function withJobFlags(command: Command): Command {
  command.addOption(new Option('--from <kind>', 'read the file as a script for this system').choices(BATCH_KINDS));
  command.optionsGroup('Options that override the file:');
  for (const [flag, help] of Object.values(SINGLE)) command.option(flag, help);
  for (const [flag, help] of Object.values(REPEATED)) {
    command.option(flag, `${help}; may be repeated`, (value, earlier: string[] = []) => [...earlier, value]);
  }
  command.option('--sweep <NAME=values>', 'a job for each of g,r,i or 1..10; may be repeated', addVariable);
  return command.option('--env <NAME=value>', 'set a variable; may be repeated', addVariable);
}

export function withSubmitFlags(command: Command): Command {
  return command
    .option('--wait', 'wait for its end, and exit with 1 unless it succeeded')
    .option('--key <text>', 'submitting again with the same key gives the first submission back');
}

export const flagFor = (key: string): string => `--${key.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
