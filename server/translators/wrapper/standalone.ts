import type { JobSpec } from '../../model/job';
import type { SiteSettings } from '../../model/settings';
import { isShellOwn } from '../../model/variables';
import { quote, quotePath, script } from '../shell';
import type { Dialect } from './dialect';
import { commandLine, interpreterOf, loadModules, startsRanks } from './software';
import { variables } from './variables';

/**
 * The bash text that follows the directives in a script for people to submit themselves. It runs where it is started,
 * unless the job has a `workdir`. `dialect.index` must expand to the index in the user's array.
 */
export function standaloneBody(spec: JobSpec, settings: SiteSettings, dialect: Dialect): string {
  const inline = inlineText(spec);
  const software = script(loadModules(spec), spec.setup && `eval ${quote(spec.setup)}`);
  const preparation = script(
    inline === undefined && spec.script && `printf %s ${quote(spec.script)} >"$gb_task/script"`,
    variables(spec, dialect),
  );
  return `${script(
    spec.workdir && `cd ${quotePath(spec.workdir)} || exit 1`,
    spec.array && `gb_index=${dialect.index}`,
    preparation.includes('$gb_node') && 'gb_node=$(uname -n)',
    // Ranks on other nodes read the script too, so it goes in the job's directory and not in /tmp.
    preparation.includes('$gb_task') &&
      `gb_task=$(mktemp -d "$PWD/.gridbroker.XXXXXX") || exit 1\ntrap 'rm -rf "$gb_task"' EXIT`,
    preparation,
    software && `set -e\n${software}\nset +e`,
    inline ?? commandLine(spec, settings, dialect, '"$gb_task/script"', []),
  )}\n`;
}

const DIRECTIVE = /^[ \t]*#(\$|PBS|SBATCH|BSUB).*\n?/gm;

/** The script as it can stand in the file: only bash text, with no line that a scheduler would take for a directive. */
function inlineText(spec: JobSpec): string | undefined {
  if (!spec.script || spec.image || startsRanks(spec) || Object.keys(spec.env).some(isShellOwn)) return undefined;
  if (!/^(|(\/usr)?\/bin\/(env )?(ba)?sh)$/.test(interpreterOf(spec.script).join(' '))) return undefined;
  const text = spec.script
    .replace(/^#!.*\n?/, '')
    .replace(/^(?:[ \t]*(?:#.*)?\n)*/, (comments) => comments.replace(DIRECTIVE, ''));
  return text.match(DIRECTIVE) || text.includes('\r') ? undefined : text.replace(/\n$/, '');
}
