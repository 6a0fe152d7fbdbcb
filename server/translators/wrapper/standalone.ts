import type { JobSpec } from '../../model/job';
import type { SiteSettings } from '../../model/settings';
import { quote, quotePath, script } from '../shell';
import type { Dialect } from './dialect';
import { commandLine, interpreterOf, loadModules, startsRanks } from './software';
import { variables } from './variables';

/**
 * The bash text that follows the directives in a script for people to submit themselves. It runs where it is started,
 * unless the job has a `workdir`. `dialect.index` must expand to the index in the user's array.
 */
export function standaloneBody(spec: JobSpec, settings: SiteSettings, dialect: Dialect): string {
  const isInline = isPlainBash(spec);
  const needsFile = Boolean(spec.script) && !isInline;
  const software = script(loadModules(spec), spec.setup && `eval ${quote(spec.setup)}`);
  return `${script(
    spec.workdir && `cd ${quotePath(spec.workdir)} || exit 1`,
    spec.array && `gb_index=${dialect.index}`,
    spec.origin && 'gb_node=$(uname -n)',
    // Ranks on other nodes read the script too, so it goes in the job's directory and not in /tmp.
    (spec.origin || needsFile) &&
      `gb_task=$(mktemp -d "$PWD/.gridbroker.XXXXXX") || exit 1\ntrap 'rm -rf "$gb_task"' EXIT`,
    needsFile && `printf %s ${quote(spec.script ?? '')} >"$gb_task/script"`,
    variables(spec, dialect),
    software && `set -e\n${software}\nset +e`,
    isInline
      ? spec.script?.replace(/^#!.*\n?/, '').replace(/\n$/, '')
      : commandLine(spec, settings, dialect, '"$gb_task/script"', []),
  )}\n`;
}

/** Whether the script can stand in the file as it is, with no line that a scheduler would take for a directive. */
function isPlainBash(spec: JobSpec): boolean {
  if (!spec.script || spec.image || startsRanks(spec) || /^\s*#(\$|PBS|SBATCH|BSUB)|\r/m.test(spec.script))
    return false;
  return /^(|(\/usr)?\/bin\/(env )?(ba)?sh)$/.test(interpreterOf(spec.script).join(' '));
}
