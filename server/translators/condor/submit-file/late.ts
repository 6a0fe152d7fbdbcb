// Values that are known only when the job runs. Until then they stand between two NULs, which no file may hold.
import { quote } from '../../shell';

const SHELL = {
  process: '$GRIDBROKER_INDEX',
  cluster: `\${GRIDBROKER_JOB%%.*}`,
  host: '$(uname -n)',
  cpus: '$GRIDBROKER_CPUS',
};

export const late = (name: keyof typeof SHELL): string => `\0${name}\0`;
export const lateRandom = (least: number, choices: number, step: number): string => `\0${least}:${choices}:${step}\0`;
export const isLate = (text: string): boolean => text.includes('\0');
export const latePattern = (path: string): string => path.replace(/\0[^\0]*\0/g, '*');

function shellValue(name: string): string {
  const [least, choices, step] = name.split(':');
  if (!choices) return SHELL[name as keyof typeof SHELL];
  return `$((${least} + $(od -An -N4 -tu4 /dev/urandom) % ${choices} * ${step}))`;
}

export function shellWord(text: string): string {
  const parts = text.split('\0').map((part, index) => (index % 2 ? `"${shellValue(part)}"` : part && quote(part)));
  return parts.join('') || "''";
}
