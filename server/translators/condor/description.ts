// A job as a submit description.

import { parseExpression, printExpression } from '../../classad';
import type { Feature } from '../../model/abilities';
import { leavingSeconds } from '../../model/checkpoint';
import { type JobSpec, totalMemory } from '../../model/job';
import { CHECKPOINT_FILE, inputDirectory, type Launch } from '../../model/launch';
import type { SiteSettings } from '../../model/settings';
import { KiB, MiB } from '../../model/units';
import { extraDirectives, nativeName } from '../directives';
import { script } from '../shell';
import { type Dialect, JOB_FILE, wrapperFiles } from '../wrapper';

export const SUBMIT_FILE = 'job.sub';

/** The attribute of a job's ad that holds its attempt's id. */
export const ATTEMPT = 'GridbrokerAttempt';

export const DIALECT: Dialect = { index: '$1', mpiLauncher: 'mpirun -np {ranks}' };

export const FEATURES: Feature[] = ['cpus', 'mpi', 'memory', 'gpus', 'account', 'workdir'];

/** The wrapper ends a job on time and lets its files come back. HTCondor's own limit is for a wrapper that cannot. */
const BACKSTOP_SECONDS = 120;

const REQUIREMENTS = /^requirements\s*=/i;

export type Commands = Record<string, string | number | false | undefined>;

export function description(
  spec: JobSpec,
  settings: SiteSettings,
  commands: Commands,
  requirement: string | undefined,
): string {
  const extra = extraDirectives('condor', spec, settings);
  const clauses = extra.flatMap((line) => (REQUIREMENTS.test(line) ? [line.replace(REQUIREMENTS, '').trim()] : []));
  if (requirement) clauses.push(requirement);
  const memory = totalMemory(spec);
  const all: Commands = {
    ...commands,
    request_cpus: spec.cpus,
    request_memory: memory && `${Math.ceil(memory / MiB)}MB`,
    request_disk: spec.diskBytes && `${Math.ceil(spec.diskBytes / KiB)}KB`,
    request_gpus: spec.gpus?.count,
    requirements: clauses.length > 1 ? clauses.map((clause) => `(${clause})`).join(' && ') : clauses[0],
  };
  return script(
    ...extra.filter((line) => !REQUIREMENTS.test(line)),
    ...Object.entries(all).map(([name, value]) => Boolean(value) && `${name} = ${value}`),
  );
}

/** On one line, and with no `$` that could start a macro. In an expression that can only be inside quotes. */
export const expressionText = (text: string): string => printExpression(parseExpression(text)).replaceAll('$', '\\044');

const SANDBOX: Dialect = {
  ...DIALECT,
  sandbox: true,
  // HTCondor holds a job that lacks a file it is to send back, so those are there from the start.
  prologue: `export PATH HOME="\${HOME:-$PWD}"; mkdir -p work; : >exit`,
};

export function launchFiles(launch: Launch): Record<string, string> {
  const { token, spec, settings, jobs, inputs, account } = launch;
  const isShared = settings.sharedFilesystem;
  const saved = spec.checkpoint ? [CHECKPOINT_FILE, 'vitals'] : [];
  const prologue = script(SANDBOX.prologue, ...saved.map((name) => `: >${name}`));
  // Links are not outputs, and one to a directory would make the whole transfer fail.
  const epilogue = 'find work -type l -exec rm -f {} +';
  const files = wrapperFiles(launch, isShared ? DIALECT : { ...SANDBOX, prologue, epilogue });
  // Paths are relative to a slot's directory.
  const sent = [
    ...Object.keys(files).map((name) => `../${name}`),
    ...new Set(inputs.map(({ hash }) => `${inputDirectory('../../..')}/${hash}`)),
  ];
  const transfer: Commands = {
    should_transfer_files: 'YES',
    transfer_input_files: sent.join(', '),
    transfer_output_files: ['work', 'started', 'exit', ...saved].join(', '),
    job_max_vacate_time: spec.checkpoint && leavingSeconds(spec.checkpoint),
    preserve_relative_paths: 'false',
    when_to_transfer_output: 'ON_EXIT_OR_EVICT',
    '+SpoolOnEvict': 'false',
    output: 'stdout',
    error: 'stderr',
    stream_output: 'true',
    stream_error: 'true',
    hold: 'true',
  };
  const shared: Commands = { should_transfer_files: 'NO', getenv: 'PATH, HOME, USER, LOGNAME, LANG, MODULEPATH' };
  const commands: Commands = {
    batch_name: nativeName(token),
    [`+${ATTEMPT}`]: `"${token}.$(slot)"`,
    executable: '/bin/sh',
    transfer_executable: 'false',
    arguments: `${isShared ? '../' : ''}${JOB_FILE} $(slot)`,
    initialdir: '$(slot)',
    ...(isShared ? shared : transfer),
    accounting_group: account,
    allowed_execute_duration: spec.timeSeconds && spec.timeSeconds + BACKSTOP_SECONDS,
    want_graceful_removal: 'true',
    on_exit_remove: 'true',
  };
  // An evicted job becomes idle again. This keeps it from matching until the broker removes it.
  const text = description(spec, settings, commands, 'MY.NumJobStarts == 0');
  return { [SUBMIT_FILE]: `${text}\nqueue slot in ${jobs.map((_, at) => at + 1).join(' ')}\n`, ...files };
}
