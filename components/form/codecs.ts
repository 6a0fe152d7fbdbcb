// How a value of a job or resource file is shown in a text field, and read back from it.

import { join, split } from 'shlex';
import { exactMoment, localTimeZone, parseMoment } from '@/server/model/calendar';
import { formatValues } from '@/server/model/sweep';
import { unquoted } from '@/server/model/variables';

export interface Codec {
  show(value: unknown): string;
  /** Never given blank text. What it throws becomes the field's message. */
  read(text: string): unknown;
}

const itemsOf = (value: unknown): string[] => [value].flat().map(String);
const linesOf = (text: string): string[] => text.split('\n').filter((line) => line.trim());

/** Double quotes keep what a line could not hold otherwise. */
const quoted = (text: string): string => (/^$|^[\s"]|\s$|[\r\n]/.test(text) ? JSON.stringify(text) : text);

export const trimmed: Codec = { show: String, read: (text) => text.trim() };

export const verbatim: Codec = { show: (value) => itemsOf(value).join('\n'), read: (text) => text };

export const words: Codec = {
  show: (value) => itemsOf(value).join(', '),
  read: (text) => text.split(/[\s,]+/).filter(Boolean),
};

export const lines: Codec = {
  show: (value) => itemsOf(value).map(quoted).join('\n'),
  read: (text) => linesOf(text).map(unquoted),
};

export const shellWords: Codec = { show: (value) => join(itemsOf(value)), read: split };

/** `NAME=value`, one on each line. */
const namedLines = (show: (item: unknown) => string, read: (text: string) => unknown): Codec => ({
  show: (value) =>
    Object.entries(value as object)
      .map(([name, item]) => `${name}=${show(item)}`)
      .join('\n'),
  read: (text) =>
    Object.fromEntries(
      linesOf(text).map((line) => {
        const [, name, value = ''] = /^\s*(?:export\s+)?([^=]+?)\s*=(.*)$/s.exec(line) ?? [];
        if (!name) throw new RangeError(`"${line}" is not NAME=value`);
        return [name, read(value)];
      }),
    ),
});

export const assignments: Codec = namedLines((item) => quoted(String(item)), unquoted);

/** `BAND=g, r, i`. The schema reads the values. */
export const sweeps: Codec = namedLines(
  (item) => (Array.isArray(item) ? formatValues(itemsOf(item)) : String(item)),
  String,
);

/** `fpga:2, dsp:1`. */
export const counts: Codec = {
  show: (value) =>
    words.show(
      typeof value !== 'object' || Array.isArray(value)
        ? value
        : Object.entries(value as object).map((pair) => pair.join(':')),
    ),
  read: words.read,
};

/** In the browser's time zone, which the server does not know. */
export const deadline: Codec = { show: String, read: (text) => exactMoment(parseMoment(text, localTimeZone(), 'end')) };

type Hardware = string | number | { count: string | number; directive?: string };

/** `fpga 2 --gres=fpga:{count}`, one on each line. */
export const declaredHardware: Codec = {
  show: (value) =>
    Object.entries(value as Record<string, Hardware>)
      .map(([name, item]) => (typeof item === 'object' ? [name, item.count, item.directive] : [name, item]))
      .map((parts) => parts.join(' ').trim())
      .join('\n'),
  read: (text) =>
    Object.fromEntries(
      linesOf(text).map((line) => {
        const [, name, count, directive] = /^([^\s:]+)[\s:]+(\S+)(?:\s+(.+))?$/.exec(line.trim()) ?? [];
        if (!name) throw new RangeError(`"${line}" is not a name and a count, such as fpga 2`);
        return [name, { count, directive }];
      }),
    ),
};
