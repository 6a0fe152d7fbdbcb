import { closest } from 'fastest-levenshtein';

/** What other systems call our keys. */
const OTHER_NAMES: Record<string, RegExp> = {
  cpus: /^(n|num)?(cores|threads|slots|procs|processors)$/,
  command: /^(cmd|args|arguments|exec|executable)$/,
  memory: /^ram$|vmem$/,
  memoryPerCpu: /^mem(ory)?per(cpu|core|slot)$/,
  after: /^depend|^parents?$/,
  user: /^login$/,
  kind: /^(type|scheduler)$/,
};

/** The known key that was probably meant: by meaning, by one name holding the other, or else by spelling. */
export function nearestKey(key: string, known: string[]): string {
  const typed = key.slice(0, 40).toLowerCase().replace(/[-_ ]/g, '');
  const related = known.filter((name) => name.toLowerCase().startsWith(typed) || typed.includes(name.toLowerCase()));
  return known.find((name) => OTHER_NAMES[name]?.test(typed)) ?? closest(typed, related.length ? related : known);
}
