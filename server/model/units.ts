export const KiB: number = 1024;
export const MiB: number = 1024 ** 2;
export const GiB: number = 1024 ** 3;

const SIZE_PREFIXES = 'kmgtp';
const NUMBER = String.raw`\d+(?:\.\d+)?|\.\d+`;
const SIZE = new RegExp(String.raw`^(${NUMBER})\s*(?:([${SIZE_PREFIXES}])(?:i?b|i)?|b|bytes?)$`);

/** Reads `8G`, `8 GB`, `8GiB` or `512mb`. All are binary, as batch systems mean them. */
export function parseSize(text: string): number {
  const [, amount, prefix] = SIZE.exec(text.trim().toLowerCase()) ?? [];
  if (!amount) throw new RangeError(`${complaint(text, 'size')}: write for example 512M, 8G or 1.5T`);
  return Math.ceil(Number(amount) * 1024 ** (prefix ? SIZE_PREFIXES.indexOf(prefix) + 1 : 0));
}

const SECONDS_IN: [names: RegExp, seconds: number][] = [
  [/^(s|secs?|seconds?)$/, 1],
  [/^(m|mins?|minutes?)$/, 60],
  [/^(h|hrs?|hours?)$/, 3600],
  [/^(d|days?)$/, 86_400],
  [/^(w|weeks?)$/, 604_800],
];
const CLOCK = /^(?:(\d+)-)?(\d+):([0-5]?\d):([0-5]?\d)$|^(\d+)-(\d+)(?::([0-5]?\d))?$/;
const TERM = new RegExp(String.raw`(${NUMBER})\s*([a-z]+)[\s,]*`, 'gy');

/** Reads `90m`, `1h30m`, `01:30:00` or `2-00:00:00` as whole seconds. */
export function parseDuration(text: string): number {
  const typed = text.trim().toLowerCase();
  const clock = CLOCK.exec(typed);
  if (clock) {
    const [days = 0, hours = 0, minutes = 0, seconds = 0] = (clock[5] ? clock.slice(5) : clock.slice(1, 5)).map(
      (part) => Number(part ?? 0),
    );
    return days * 86_400 + hours * 3600 + minutes * 60 + seconds;
  }
  if (/^\d+:\d+$/.test(typed)) {
    throw new RangeError(`"${typed}" may mean hours or minutes: write ${typed}:00 or 00:${typed}`);
  }
  const terms = [...typed.matchAll(TERM)];
  const total = terms.reduce(
    (sum, [, amount, unit = '']) => sum + Number(amount) * (SECONDS_IN.find(([names]) => names.test(unit))?.[1] ?? NaN),
    0,
  );
  if (!typed || terms.map(([term]) => term).join('') !== typed || Number.isNaN(total)) {
    throw new RangeError(`${complaint(text, 'time')}: write for example 45s, 90m, 1h30m, 2d or 01:30:00`);
  }
  // Rounding to milliseconds first keeps 1.1h from becoming 3961 s.
  return Math.ceil(Math.round(total * 1000) / 1000);
}

function complaint(text: string, kind: string): string {
  return /^\s*[\d.]+\s*$/.test(text) ? `${text.trim()} has no unit` : `"${text}" is not a ${kind}`;
}

/** For people: rounded to one decimal. */
export function formatSize(bytes: number): string {
  const power = Math.min(SIZE_PREFIXES.length, Math.max(0, Math.floor(Math.log2(bytes) / 10)));
  const unit = power ? `${SIZE_PREFIXES.charAt(power - 1).toUpperCase()}iB` : 'B';
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${unit}`;
}

/** For files: parseSize gives the same number back. */
export function exactSize(bytes: number): string {
  let power = SIZE_PREFIXES.length;
  while (power && bytes % 1024 ** power) power--;
  return `${bytes / 1024 ** power}${power ? SIZE_PREFIXES.charAt(power - 1).toUpperCase() : 'B'}`;
}

function durationTerms(seconds: number): string[] {
  const whole = Math.max(0, Math.round(seconds));
  const terms = [
    `${Math.floor(whole / 86_400)}d`,
    `${Math.floor(whole / 3600) % 24}h`,
    `${Math.floor(whole / 60) % 60}m`,
    `${whole % 60}s`,
  ].filter((term) => !term.startsWith('0'));
  return terms.length ? terms : ['0s'];
}

/** For people: the two largest units. */
export function formatDuration(seconds: number): string {
  return durationTerms(seconds).slice(0, 2).join(' ');
}

/** For files: parseDuration gives the same number back. */
export function exactDuration(seconds: number): string {
  return durationTerms(seconds).join('');
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

export function shortened(text: string, longest: number): string {
  return text.length > longest ? `${text.slice(0, longest)}…` : text;
}
