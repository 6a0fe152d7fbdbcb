// The script of a task's job. It runs on the resource as the job's account, and so does every transfer in it.
import { invalid } from '../../model/errors';
import type { TesExecutor, TesInput, TesOutput, TesTask } from '../../model/tes';
import { batches, quote, quoteAll, script } from '../shell';
import {
  hasWildcards,
  homeIn,
  imageOf,
  isWithin,
  type Layout,
  layoutOf,
  locationOf,
  normalised,
  outside,
  ROOT,
} from './places';
import { REPORT, SYSTEM_FAILURE, TAIL_BYTES } from './report';

const MOST_LINKS = 40;

// A link that an executor made names a path inside the container, which here lies below the root folder.
// Apptainer's own failures have the status 255 and end with such a line.
const FUNCTIONS = `gb_problem() { printf '%s\\n' "$1" | tee -a ${REPORT}/problems >&2; return ${SYSTEM_FAILURE}; }
gb_fail() { gb_problem "$1"; exit; }
gb_curl() { printf 'url = %s\\n' "$1" | curl -qfsSL -g -K - --proto =http,https --retry 2 "$2" "$3"; }
gb_copy() { if [ -d "$1" ]; then mkdir -p "$2" && cp -RL "$1/." "$2"; else cp -L "$1" "$2"; fi; }
gb_follow() {
  gb_file=$1 gb_links=$2
  while [ -L "$gb_file" ]; do
    [ $((gb_links += 1)) -le ${MOST_LINKS} ] || return
    gb_link=$(readlink "$gb_file")
    case $gb_link in /*) gb_file=${ROOT}$gb_link ;; *) gb_file=\${gb_file%/*}/$gb_link ;; esac
  done
  [ -f "$gb_file" ] || [ -d "$gb_file" ]
}
gb_delivered() { printf '%s\\000' "$1" "$2" $(wc -c <"$gb_file") >>${REPORT}/outputs; }
gb_put() {
  gb_follow "${ROOT}$1" 0 && [ -f "$gb_file" ] || { gb_problem "The output $1 is missing, or is not a file."; return; }
  gb_curl "$3" -T "$gb_file" >/dev/null && gb_delivered "$1" "$2" || gb_problem "Cannot send the output $1."
}
gb_store() (
  gb_follow "\${4:-${ROOT}$1}" "\${5:-0}" || gb_fail "The output $1 is missing."
  if [ -f "$gb_file" ]; then
    [ ! -d "$3" ] && mkdir -p "\${3%/*}/" && cp "$gb_file" "$3" || gb_fail "Cannot write the output $1 to $3."
    gb_delivered "$1" "$2"
    exit
  fi
  mkdir -p "$3" || gb_fail "Cannot make the folder $3."
  for gb_entry in "$gb_file"/* "$gb_file"/.[!.]* "$gb_file"/..?*; do
    [ -e "$gb_entry" ] || [ -L "$gb_entry" ] || continue
    gb_name=\${gb_entry##*/}
    gb_store "$1/$gb_name" "\${2%/}/$gb_name" "\${3%/}/$gb_name" "$gb_entry" $gb_links || exit
  done
)
gb_store_matches() (
  IFS=
  for gb_match in ${ROOT}$1; do
    [ -e "$gb_match" ] || [ -L "$gb_match" ] || continue
    gb_name=\${gb_match#${ROOT}"$2"} gb_name=\${gb_name#/}
    (unset IFS; gb_store "\${gb_match#${ROOT}}" "\${3%/}/$gb_name" "\${4%/}/$gb_name") || exit
  done
)
gb_ended() {
  gb_code=$(cat status) && rm status || gb_fail "Executor $1 could not be started."
  tail -c ${TAIL_BYTES} "$2" >${REPORT}/$1.stdout
  tail -c ${TAIL_BYTES} "$3" >${REPORT}/$1.stderr
  echo $gb_began $(date +%s) $gb_code >>${REPORT}/executors
  gb_last=$(tail -n 1 "$3")
  case $gb_code:$gb_last in 255:*FATAL:*|255:*'ERROR  :'*) gb_fail "Executor $1 could not be started: $gb_last" ;; esac
}`;

export function taskScript(task: TesTask): string {
  const { inputs = [], outputs = [], executors } = task;
  const layout = layoutOf(task);
  const made = (command: string, paths: string[]): string[] =>
    batches(paths).map((batch) => `${command} ${quoteAll(batch)} || gb_fail 'Cannot lay out the files of the task.'`);
  return script(
    '#!/bin/sh',
    FUNCTIONS,
    ...made('mkdir -p', [REPORT, 'scratch', 'empty', ...layout.folders.map(outside)]),
    ...inputs.map(fetching),
    `chmod -R u+w ${ROOT}`,
    ...made('touch', layout.files.map(outside)),
    `gb_run() { apptainer --silent exec ${containerOptions(task, layout)} "$@"; }`,
    'gb_status=0',
    ...executors.map((executor, at) => `if [ $gb_status = 0 ]; then\n${running(executor, at, layout)}\nfi`),
    // After a failure, what there is may tell why.
    ...outputs.map((output, at) => `${delivering(output, at)} || gb_lost=${SYSTEM_FAILURE}`),
    `[ $gb_status != ${SYSTEM_FAILURE} ] || exit 1`,
    '[ $gb_status = 0 ] || exit $gb_status',
    '[ -z "$gb_lost" ] || exit $gb_lost',
    `chmod -R u+w ${ROOT}; rm -rf ${ROOT} scratch empty stdout stderr || :\n`,
  );
}

function fetching({ url = '', path, content, type }: TesInput, at: number): string | undefined {
  // The job's own inputs bring it.
  if (content !== undefined) return undefined;
  const { file, web } = locationOf(url, `inputs.${at}.url`);
  if (web && type === 'DIRECTORY') throw invalid(`inputs.${at}.url`, 'a directory needs a file URL');
  const copy = web ? ['gb_curl', JSON.stringify(web), '-o', outside(path)] : ['gb_copy', file ?? '', outside(path)];
  return `${quoteAll(copy)} || gb_fail ${quote(`Cannot fetch the input ${path}.`)}`;
}

function delivering(output: TesOutput, at: number): string {
  const { url, path_prefix, type } = output;
  const path = normalised(output.path);
  const { file, web } = locationOf(url, `outputs.${at}.url`);
  if (file === undefined) {
    if (type === 'DIRECTORY' || hasWildcards(output))
      throw invalid(`outputs.${at}.url`, 'several files need a file URL');
    return quoteAll(['gb_put', path, url, JSON.stringify(web)]);
  }
  if (!hasWildcards(output)) return quoteAll(['gb_store', path, url, file]);
  if (!path_prefix || !path.replace(/[*?[].*/s, '').startsWith(normalised(path_prefix))) {
    throw invalid(`outputs.${at}.path_prefix`, 'must be the start of the path, before its first wildcard');
  }
  return quoteAll(['gb_store_matches', path, normalised(path_prefix), url, file]);
}

/** Apptainer reads a mount as a line of CSV. */
const mount = (source: string, target: string): string[] => [
  '--mount',
  ['type=bind', `src=${source}`, `dst=${target}`].map((cell) => `"${cell.replaceAll('"', '""')}"`).join(),
];

function containerOptions({ resources }: TesTask, { mounts }: Layout): string {
  return quoteAll([
    ...['--containall', '--no-eval', '--writable-tmpfs', '--workdir', 'scratch'],
    ...(resources?.backend_parameters?.gpus ? ['--nv'] : []),
    ...[...mounts].flatMap((path) => mount(outside(path), path)),
  ]);
}

function running(executor: TesExecutor, at: number, { mounts }: Layout): string {
  const { command, workdir = '/tmp', stdin, env = {}, ignore_error } = executor;
  const home = homeIn(env);
  const variables = Object.entries(env).filter(([name]) => name !== 'HOME');
  const [stdout, stderr] = [executor.stdout, executor.stderr].map((path) => path && outside(path));
  const words = [
    // A mount below the folder makes it exist, and hides nothing of the image.
    ...(isWithin(workdir, mounts) ? [] : mount('empty', normalised(`${workdir}/.gridbroker`))),
    ...['--pwd', workdir, imageOf(executor.image, `executors.${at}.image`), ...command],
  ];
  const run = [
    ...variables.map(([name, value]) => `export APPTAINERENV_${name}=${quote(value)};`),
    'gb_run',
    home && `--home "$PWD"/${quote(`${outside(home)}:${normalised(home)}`)}`,
    quoteAll(words),
    stdin && '<"$gb_file"',
    stdout && `>${quote(stdout)}`,
    stderr && (stderr === stdout ? '2>&1' : `2>${quote(stderr)}`),
  ];
  return script(
    stdin &&
      `gb_follow ${quote(outside(stdin))} 0 || gb_fail ${quote(`The stdin ${stdin} is not a file of the task.`)}`,
    'gb_began=$(date +%s)',
    // What goes to no file also goes to the job's own log.
    `{ { ${run.filter(Boolean).join(' ')}; echo $? >status; } 2>&1 >&3 3>&- | tee stderr >&2; } 3>&1 | tee stdout`,
    quoteAll(['gb_ended', `${at}`, stdout ?? 'stdout', stderr ?? 'stderr']),
    !ignore_error && 'gb_status=$gb_code',
  );
}
