import { z } from 'zod';
import { readDocument } from '../../model/document';
import * as field from '../../model/fields';
import type { Platform } from './types';

const MOST_MACHINES = 4096;
const FREE_LINK = { bytesPerSecond: Infinity, latencySeconds: 0 };

function number(least: number, most: number): field.Field<number> {
  return field.scalar((text) => {
    if (text.trim() && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new RangeError(`"${text}" is not a number from ${least} to ${most.toExponential()}`);
  });
}

const name = field.matching(/\S/, 'a name');
const link = field.fields({ bytesPerSecond: number(1e-3, 1e18), latencySeconds: number(0, 1e6).default(0) });
const machine = field.fields({ id: name, site: name.default(''), speed: number(1e-6, 1e6).default(1) });

const platformFile = field
  .fields({
    name: field.text().optional(),
    localLink: link.default(FREE_LINK),
    remoteLink: link.optional(),
    machines: z
      .array(machine, 'expected a list of machines')
      .min(1, 'names no machine')
      .max(MOST_MACHINES, `has more than ${MOST_MACHINES} machines`),
  })
  .transform(({ machines, localLink, remoteLink }, context): Platform => {
    const ids = new Set<string>();
    for (const [at, { id }] of machines.entries()) {
      if (ids.has(id))
        context.addIssue({ code: 'custom', path: ['machines', at], message: `two machines are named "${id}"` });
      ids.add(id);
    }
    if (!remoteLink && new Set(machines.map(({ site }) => site)).size > 1) {
      context.addIssue({ code: 'custom', path: ['remoteLink'], message: 'is required, since there are several sites' });
    }
    return { machines, localLink, remoteLink: remoteLink ?? localLink };
  });

export function readPlatform(text: string, file?: string): Platform {
  return readDocument(platformFile, text, file).value;
}
