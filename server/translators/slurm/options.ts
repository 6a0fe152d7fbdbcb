// The options of sbatch, as far as it takes to tell an option from its value.
import { closest, distance } from 'fastest-levenshtein';
import { type OptionReader, shortOptions } from '../read/directives';

const names = (list: string): string[] => list.trim().split(/\s+/);

/** A letter after the name is the option's short form. */
const WITH_VALUE = names(`
  account:A acctg-freq array:a batch bb bbf begin:b chdir:D cluster-constraint clusters:M comment constraint:C
  container container-id context core-spec:S cores-per-socket cpu-freq cpus-per-gpu cpus-per-task:c deadline
  delay-boot dependency:d distribution:m error:e exclude:x export export-file extra extra-node-info:B gid gpu-bind
  gpu-freq gpus:G gpus-per-node gpus-per-socket gpus-per-task gres gres-flags hint input:i job-name:J
  kill-on-invalid-dep licenses:L mail-type mail-user mcs-label mem mem-bind mem-per-cpu mem-per-gpu mincpus network
  nodefile:F nodelist:w nodes:N ntasks:n ntasks-per-core ntasks-per-gpu ntasks-per-node ntasks-per-socket open-mode
  output:o partition:p power prefer priority profile qos:q reservation segment signal sockets-per-node switches
  thread-spec threads-per-core time:t time-min tmp tres-bind tres-per-task uid wait-all-nodes wckey wrap`);

/** Some of these take a value, but only after `=`. */
const WITHOUT_VALUE = names(`
  contiguous exclusive get-user-env help:h hold:H ignore-pbs nice no-kill:k no-requeue overcommit:O oversubscribe:s
  parsable propagate quiet:Q reboot requeue spread-job test-only usage use-min-nodes verbose:v version:V wait:W`);

const OLD_NAMES = new Map([
  ['--cluster', '--clusters'],
  ['--cpus', '--cpus-per-task'],
  ['--tasks', '--ntasks'],
  ['--tasks-per-node', '--ntasks-per-node'],
  ['--workdir', '--chdir'],
]);

const OPTIONS = [...WITH_VALUE, ...WITHOUT_VALUE].map((entry) => {
  const [name, letter] = entry.split(':');
  return { name: `--${name}`, letter, takesValue: WITH_VALUE.includes(entry) };
});
const LONG_NAMES = [...OPTIONS.map(({ name }) => name), ...OLD_NAMES.keys()];

/** A long option may be cut short while it stays unique. An unknown one may be a plug-in's. */
function fullName(typed: string): string {
  const matches = LONG_NAMES.includes(typed) ? [typed] : LONG_NAMES.filter((name) => name.startsWith(typed));
  const meanings = [...new Set(matches.map((name) => OLD_NAMES.get(name) ?? name))];
  if (meanings.length > 1) throw new RangeError(`${typed} may mean ${meanings.join(' or ')}`);
  if (meanings[0]) return meanings[0];
  // Passed on as a plug-in's option, a slip would lose its request on every other system.
  const nearest = closest(
    typed
      .toLowerCase()
      .replace(/^--memory/, '--mem')
      .replace(/^--walltime/, '--time'),
    LONG_NAMES,
  );
  if (/^--(memory|walltime)/.test(typed) || distance(typed.toLowerCase(), nearest) <= typed.length / 6) {
    throw new RangeError(`sbatch has no option ${typed}; did you mean ${nearest}?`);
  }
  return typed;
}

function byLetter(letter: string): (typeof OPTIONS)[number] {
  const option = OPTIONS.find((candidate) => candidate.letter === letter);
  if (!option) throw new RangeError(`sbatch has no option -${letter}`);
  return option;
}

export const readSbatchOption: OptionReader = (word, { next, peek }) => {
  if (!word.startsWith('--')) {
    const options = shortOptions(word, (letter) => byLetter(letter).takesValue, next);
    return options.map(({ name, values }) => ({ name: byLetter(name.slice(1)).name, values }));
  }
  const [typed = '', ...value] = word.split('=');
  const name = fullName(typed);
  if (value.length) return [{ name, values: [value.join('=')] }];
  const takesValue = OPTIONS.find((option) => option.name === name)?.takesValue ?? /^[^-]/.test(peek() ?? '');
  return [{ name, values: takesValue ? [next()] : [] }];
};
