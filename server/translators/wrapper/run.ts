// The script that makes a job's directory and environment ready, and then becomes its command.
import type { JobSpec, StoredFile } from '../../model/job';
import { type Launch, NOT_PLACED } from '../../model/launch';
import { MiB } from '../../model/units';
import { batches, quote, quoteAll, quotePath, script } from '../shell';
import { asking, CHECKPOINT_VARIABLES, packing, unpacking } from './checkpoint';
import type { Dialect } from './dialect';
import { commandLine, loadModules } from './software';
import { variables } from './variables';

export const RUN_FILE = 'run.sh';
export const SCRIPT_FILE = 'script';

/** Smaller inputs are copied, so that a job may change them. */
export const LINK_FROM_BYTES: number = 64 * MiB;

/** Tells the supervisor, on descriptor 9, what is being tried. The last step that it hears of is the one that failed. */
const step = (action: string, text: string | undefined): string | undefined =>
  text && `echo step ${action} >&9\n${text}`;

/** Runs this script in place of a subshell, with that shell's arguments after its own. */
export const runLine = ({ run = 'exec $gb_shell' }: Dialect): string =>
  `${run} "$gb_launch/${RUN_FILE}" "$gb_launch" "$gb_inputs" "$gb_task" "$gb_slot" "$gb_node" "$@"`;

/** For a job with a checkpoint, a mode may follow the arguments: `again` for a restart in place, `ask` or `pack`. */
export function runScript(launch: Launch, dialect: Dialect): string {
  const { spec, inputs, jobs, settings } = launch;
  const { checkpoint } = spec;
  const indices = jobs.flatMap(({ index }) => index ?? []);
  const lineOf = (work: JobSpec): string =>
    commandLine(work, settings, dialect, `"$gb_launch/${SCRIPT_FILE}"`, ['"$gb_launch"', '"$gb_inputs"']);
  const placing = script(
    step('put the inputs in place', placeInputs(inputs.filter(({ path }) => path !== NOT_PLACED))),
    step('put the checkpoint in place', unpacking(launch)),
  );
  return script(
    'gb_launch=$1 gb_inputs=$2 gb_task=$3 gb_slot=$4 gb_node=$5',
    checkpoint && 'gb_mode=$6 gb_job=$7 gb_archive=',
    indices.length > 0 && `set -- ${indices.join(' ')}; shift $((gb_slot - 1)); gb_index=$1`,
    'set -e --',
    step(
      'enter the working directory',
      spec.workdir ? `cd ${quotePath(spec.workdir)}` : '[ -d work ] || mkdir work; cd work',
    ),
    checkpoint && packing(spec, checkpoint),
    checkpoint && placing ? `if [ -z "$gb_mode" ]; then\n${placing}\nfi` : placing,
    step('set the variables', script(checkpoint && CHECKPOINT_VARIABLES, variables(spec, dialect, launch))),
    step('load the modules', loadModules(spec)),
    step('run the setup lines', spec.setup && `eval ${quote(spec.setup)}`),
    checkpoint?.command && asking(lineOf({ ...spec, mpi: false, command: ['sh', '-c', checkpoint.command] })),
    'echo step >&9',
    `exec ${lineOf(spec)} 9>&-`,
  );
}

function placeInputs(inputs: StoredFile[]): string {
  const files = inputs.map((file) => ({ ...file, path: `./${file.path}` }));
  const folders = new Set(files.map(({ path }) => path.slice(0, path.lastIndexOf('/'))));
  folders.delete('.');
  const executables = files.filter(({ executable }) => executable).map(({ path }) => path);
  return script(
    ...batches([...folders]).map((batch) => `mkdir -p ${quoteAll(batch)}`),
    ...files.map(({ path, hash, size }) =>
      size < LINK_FROM_BYTES
        ? `cat "$gb_inputs/${hash}" >${quote(path)}`
        : `chmod a-w "$gb_inputs/${hash}"; ln -s "$gb_inputs/${hash}" ${quote(path)}`,
    ),
    ...batches(executables).map((batch) => `chmod u+x ${quoteAll(batch)}`),
  );
}
