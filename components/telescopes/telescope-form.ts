import { isMapping } from '@/server/model/lists';
import { type ResourceFile, resourceFile } from '@/server/model/resource';
import { HOOKS } from '@/server/model/telescope';
import { assignments, type Codec, lines, verbatim } from '../form/codecs';
import type { FormShape } from '../form/draft';

const namesIn = (text: string): string[] =>
  text
    .split(',')
    .map((name) => name.trim())
    .filter(Boolean);

/** `B, V, R`, or on each line a name and its aliases: `Red: R, rp`. */
const filters: Codec = {
  show: (value) =>
    isMapping(value)
      ? Object.entries(value)
          .map(([name, aliases]) => [name, [aliases].flat().join(', ')].filter(Boolean).join(': '))
          .join('\n')
      : [value].flat().join(', '),
  read: (text) =>
    Object.fromEntries(
      text.split('\n').flatMap((line) => {
        const [, name, aliases = ''] = /^\s*([^:]+?)\s*:(.*)$/.exec(line) ?? [];
        return name ? [[name, namesIn(aliases)]] : namesIn(line).map((one) => [one, []]);
      }),
    ),
};

export const TELESCOPE_FORM: FormShape<unknown, ResourceFile> = {
  schema: resourceFile,
  codecs: {
    attributes: assignments,
    'telescope.filters': filters,
    'rtml.images': lines,
    ...Object.fromEntries(HOOKS.map((hook) => [`indi.hooks.${hook}`, verbatim])),
  },
};
