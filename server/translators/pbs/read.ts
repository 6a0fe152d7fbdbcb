// OpenPBS and Torque share a prefix and most options, and scripts mix the two, so one reader takes both.
import { addOption, type DirectiveStyle, type OptionReader, readOptions, shortOptions } from '../read/directives';
import type { Reader } from '../read/reader';
import { LEFT_OUT, type Reading } from '../read/reading';
import * as value from '../read/values';
import { takeResources } from './read-resources';

const STYLE: DirectiveStyle = { prefix: /^#PBS(?=[\s-]|$)/, indented: true, continues: true };

const readOption: OptionReader = (word, { next }) => {
  if (word.startsWith('--')) throw new RangeError(`qsub has no option ${word}`);
  return shortOptions(word, (letter) => !'fGhInVxXz'.includes(letter), next);
};

export const pbsReader: Reader = {
  style: STYLE,
  extensions: ['pbs'],
  signs: /\$\{?PBS_/,
  commands: ['qsub', 'qstat', 'qdel', 'qalter', 'pbsnodes', 'aprun'],
  read(script, reading) {
    for (const option of readOptions(script, STYLE, readOption, reading)) addOption(reading, option, ['-l', '-W']);
    value.takeJobName(reading, '-N');
    takeResources(reading);
    reading.set({ time: value.timeField(reading.take('-l walltime', seconds)) });
    takeArray(reading);
    value.takePartition(reading, '-q');
    reading.set({ account: reading.takeName('-A'), qos: reading.takeName('-l qos') });
    value.takeWorkdir(reading, ['-d', '-w']);
    value.takeRerun(reading, '-r');
    for (const variables of reading.takeAll('-v')) value.addVariables(reading, variables);
    reading.leaveOut(['-o', '-e', '-j', '-k', '-R'], LEFT_OUT.streams);
    reading.leaveOut('-V', LEFT_OUT.environment);
    reading.leaveOut('-F', 'left out; set the arguments in the script, with "set -- ..."');
    reading.leaveOut(['-W stagein', '-W stageout'], 'left out; name the files under "inputs" and "outputs"');
    reading.leaveOut([...'-h -I -X -x -z -C -D -u'.split(' '), '-W block', '-W sandbox'], LEFT_OUT.control);
    // The shell of -S, or else the login shell, runs a script that does not name its own.
    const shell = reading.take('-S', value.shellPath);
    reading.set({ script: shell && !script.startsWith('#!') ? `#!${shell}\n${script}` : script });
  },
};

function seconds(text: string): number {
  if (!/^(\d+:){0,3}\d+(\.\d+)?$/.test(text)) throw new RangeError(`"${text}" is not seconds, MM:SS or HH:MM:SS`);
  return value.clockSeconds(text.split(':'));
}

function takeArray(reading: Reading): void {
  const limit = reading.take('-W max_run_subjobs', value.count);
  const range = reading.take(['-J', '-t'], value.arrayField);
  reading.set({ array: range && limit && !range.includes('%') ? `${range}%${limit}` : range });
}
