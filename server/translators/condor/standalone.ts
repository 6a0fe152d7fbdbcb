// A submit file that needs no other file of ours beside it.
import { arrayIndices } from '../../model/array';
import { invalid } from '../../model/errors';
import type { JobSpec } from '../../model/job';
import { isPattern } from '../../model/paths';
import type { SiteSettings } from '../../model/settings';
import { brokerOnlyNote, placementOf, refuseUnsupported } from '../directives';
import { script } from '../shell';
import { standaloneBody } from '../wrapper';
import { type Commands, DIALECT, description, expressionText, FEATURES } from './description';

/** What a submit file cannot hold: control characters, and a `$` that would start a macro. */
const UNWRITABLE = /[^\P{Cc}\x80-\x9f]|\$(?=\$|\w*\()/gu;

const word = (text: string): string => (/^[\w./@+:,=-]+$/.test(text) ? text : `'${text.replace(/['"]/g, '$&$&')}'`);

export function translate(spec: JobSpec, settings: SiteSettings): string {
  refuseUnsupported('condor', spec, settings, FEATURES);
  const name = spec.name?.replace(/[^\p{L}\p{N} _.@+-]/gu, '_').trim();
  const log = `${name?.replaceAll(' ', '_') || 'job'}.$(Cluster).$(Process)`;
  const commands: Commands = {
    batch_name: name,
    ...program(spec, settings),
    transfer_executable: 'false',
    output: `${log}.out`,
    error: `${log}.err`,
    ...transfers(spec),
    accounting_group: placementOf('condor', spec).account,
    allowed_job_duration: spec.timeSeconds,
    max_retries: spec.retries,
    max_materialize: spec.array?.limit,
    rank: spec.rank && expressionText(spec.rank),
  };
  return script(
    brokerOnlyNote(spec, settings, ['requirements', 'rank', 'retries', 'disk']),
    placementOf('condor', spec).partition && '# HTCondor has no partitions, so this file does not name one.',
    description(spec, settings, commands, spec.requirements && expressionText(spec.requirements)),
    spec.array ? `queue index in ${arrayIndices(spec.array).join(' ')}\n` : 'queue\n',
  );
}

/** A bare command stays readable. Anything else travels as escaped text that bash unpacks. */
function program(spec: JobSpec, settings: SiteSettings): Commands {
  const { command, env, array } = spec;
  const needsShell =
    spec.modules.length || spec.setup || spec.image || spec.mpi || spec.workdir || spec.origin || spec.sweep;
  const isWritable = ![...(command ?? []), ...Object.values(env)].some((text) => text.match(UNWRITABLE));
  if (command && !needsShell && isWritable && !/^-|=/.test(command[0] ?? '')) {
    const variables = [
      ...(array ? ['GRIDBROKER_INDEX=$(index)'] : []),
      `GRIDBROKER_CPUS=${spec.cpus}`,
      ...Object.entries(env).map(([name, value]) => `${name}=${word(value)}`),
    ];
    return {
      executable: '/usr/bin/env',
      arguments: `"${command.map(word).join(' ')}"`,
      environment: `"${variables.join(' ')}"`,
    };
  }
  const escaped = standaloneBody(spec, settings, { ...DIALECT, index: '$1; shift' })
    .replaceAll('\\', '\\\\')
    .replaceAll('\n', '\\n')
    .replace(UNWRITABLE, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`);
  const unpack = 'export PATH; printf -v gb_job %b "$1"; shift; eval "$gb_job"';
  return { executable: '/bin/bash', arguments: `"-c ${word(unpack)} job ${word(escaped)}${array ? ' $(index)' : ''}"` };
}

function transfers({ inputs, outputs, workdir }: JobSpec): Commands {
  if (workdir) return { should_transfer_files: 'NO' };
  if (!inputs.length && !outputs.length) return {};
  // HTCondor knows no patterns. It can send the folder in which they match, and by default sends new files at the top.
  const folders = outputs.map((path) => (isPattern(path) ? path.replace(/(^|\/)[^/]*[*?[].*/s, '') : path));
  const isTopOnly = folders.includes('') && outputs.every((path) => !/\/|\*\*/.test(path));
  return {
    should_transfer_files: 'YES',
    preserve_relative_paths: 'true',
    transfer_input_files: fileList(
      'inputs',
      inputs.map((path) => path.replace(/\/+$/, '')),
    ),
    transfer_output_files: !isTopOnly && fileList('outputs', [...new Set(folders)]),
  };
}

function fileList(field: string, paths: string[]): string {
  const bad = paths.find((path) => !path || isPattern(path) || /[,"\\]|^\s|\s$/.test(path) || path.match(UNWRITABLE));
  if (bad === undefined) return paths.join(', ');
  const what = bad ? `the file name ${JSON.stringify(bad)}` : 'a pattern at the top beside paths in folders';
  throw invalid(field, `HTCondor cannot express ${what}`);
}
