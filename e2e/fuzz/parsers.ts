// Each of our parsers, with valid input for it.
import { readFileSync } from 'node:fs';
import type { z } from 'zod';
import { readSnapshot } from '../../server/broker/milp/snapshot-file';
import { nightInstance } from '../../server/broker/nights/instance';
import { readPlatform } from '../../server/broker/planning/platform-file';
import { readWfFormat } from '../../server/broker/planning/wfformat';
import {
  ClassAdSyntaxError,
  evaluate,
  parseAd,
  parseAds,
  parseExpression,
  printExpression,
  toJson,
} from '../../server/classad';
import { parseArray } from '../../server/model/array';
import { parseMoment } from '../../server/model/calendar';
import { configurationFile } from '../../server/model/configuration/schema';
import { readDocument } from '../../server/model/document';
import { InputError } from '../../server/model/errors';
import { validate } from '../../server/model/fields';
import { isWorkflowText, requestFormatOf } from '../../server/model/formats';
import { parseHours } from '../../server/model/hours';
import { jobFile } from '../../server/model/job-file';
import { observationFile } from '../../server/model/observation-file';
import { ownerPolicy } from '../../server/model/owner-policy';
import { resourceFile } from '../../server/model/resource';
import { parseValues } from '../../server/model/sweep';
import { fillTemplate, templateFile } from '../../server/model/template';
import { tesTask } from '../../server/model/tes';
import { parseDuration, parseSize } from '../../server/model/units';
import { workflowFile } from '../../server/model/workflow-file';
import { decodeXml } from '../../server/model/xml-text';
import { readSwf } from '../../server/simulator/swf';
import { readHeader, thumbnailOf, withCards } from '../../server/sites/telescopes/fits';
import { messageReader, readNumber } from '../../server/sites/telescopes/indi/protocol';
import { parseCoordinates, parseDec, parseDegrees, parseRa } from '../../server/sky';
import { writeLco } from '../../server/translators/lco/write';
import { readScript } from '../../server/translators/read';
import { readRequests } from '../../server/translators/requests';
import { readRtmlReply, writeRtml } from '../../server/translators/rtml';
import { jobOfTask } from '../../server/translators/tes/job';
import { readExecutors, readOutputs } from '../../server/translators/tes/report';

export interface Parser {
  read(text: string): unknown;
  /** The class of the errors that its callers expect. Without one, it must never throw. */
  refusal?: unknown;
  samples: string[];
}

const NOW = Date.UTC(2027, 2, 1);
const ZONE = 'Europe/Berlin';

/** The samples in a file are parted by lines of equals signs. */
const samplesIn = (name: string): string[] =>
  readFileSync(`${import.meta.dirname}/samples/${name}.txt`, 'utf8').split(/^=====\n/m);

const ofFiles = (name: string, read: Parser['read']): Parser => ({
  read,
  refusal: InputError,
  samples: samplesIn(name),
});
const ofValues = (read: Parser['read'], ...samples: string[]): Parser => ({ read, refusal: RangeError, samples });
const readAs = <Value>(schema: z.ZodType<Value>, text: string): Value => readDocument(schema, text).value;

/** The server refuses what is not JSON before a schema sees it. */
function asJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const machine = parseAd('[Memory = 2048; Name = "slot1@a"; Disks = {1, 2}; Loop = Loop + 1]');

function calculate(text: string): unknown {
  const expression = parseExpression(text);
  return [printExpression(expression), toJson(evaluate(expression, machine, machine, { now: NOW }))];
}

const observation = observationFile.parse({
  target: { name: 'M42', ra: 83.8, dec: -5.4 },
  exposures: { filter: 'R', time: '60s', count: 2, binning: 2 },
  windows: { start: '2027-03-02T19:00Z', end: '2027-03-08T06:00Z' },
  maxAirmass: 2,
  minMoonSeparation: 30,
});

const readRequest = (text: string): unknown =>
  readRequests(requestFormatOf(text) ?? 'lco', decodeXml(Buffer.from(text)), NOW);

/** A line stands for a card, so that a longer value leaves the others in their places. */
function readImage(text: string): unknown {
  const header = text.replace(/(.*)\n/g, (_, card) => card.slice(0, 80).padEnd(80));
  const file = Buffer.from(header.padEnd(2 * 2880), 'latin1');
  return [readHeader(file), withCards(file, { OBJECT: 'M42' }), thumbnailOf(file, 4)];
}

export const PARSERS: Record<string, Parser> = {
  'ClassAd expressions': { read: calculate, refusal: ClassAdSyntaxError, samples: samplesIn('expressions') },
  'ad files': { read: parseAds, refusal: ClassAdSyntaxError, samples: samplesIn('ads') },
  'job and observation files': ofFiles('jobs', (text) => [isWorkflowText(text), readAs(jobFile, text)]),
  'workflow files': ofFiles('workflows', (text) => readAs(workflowFile, text)),
  'resource files': ofFiles('resources', (text) => readAs(resourceFile, text)),
  'template files': ofFiles('templates', (text) => validate(jobFile, fillTemplate(readAs(templateFile, text), {}))),
  'configuration files': ofFiles('configuration', (text) => readAs(configurationFile, text)),
  "machine owners' policies": ofFiles('policies', (text) => readAs(ownerPolicy, text)),
  'native scripts': ofFiles('scripts', (text) => readScript(text, { env: { HOME: '/home/ada' } })),
  'TES tasks': ofFiles('tasks', (text) => jobOfTask(validate(tesTask, asJson(text)))),
  'TES reports': {
    read: (text) => [readExecutors(text), readOutputs(text)],
    samples: ['1800000000 1800000060 0\n', '/out/a\0file:///data/a\0 12\0'],
  },
  'SWF traces': ofFiles('traces', (text) => readSwf(text)),
  WfFormat: ofFiles('wfformat', readWfFormat),
  platforms: ofFiles('platforms', (text) => readPlatform(text)),
  snapshots: ofFiles('snapshots', (text) => readSnapshot(text, 'file')),
  'night instances': ofFiles('nights', (text) => readAs(nightInstance, text)),
  'RTML and LCO requests': {
    read: readRequest,
    refusal: InputError,
    samples: [
      ...samplesIn('requests'),
      writeRtml(observation, { uid: '7', time: NOW }),
      writeLco([observation], { time: NOW }),
    ],
  },
  'RTML replies': ofFiles('rtml-replies', readRtmlReply),
  INDI: {
    read: (text) => messageReader(({ children }) => children.map((member) => readNumber(member.text)))(text),
    refusal: Error,
    samples: samplesIn('indi'),
  },
  FITS: { read: readImage, refusal: Error, samples: samplesIn('fits') },
  sizes: ofValues(parseSize, '1.5 GiB', '800M'),
  durations: ofValues(parseDuration, '1h 30m', '2-12:30:00', '1.5 days'),
  arrays: ofValues(parseArray, '1-100:3,200%5'),
  'lists of values': ofValues(parseValues, '1..10', 'g, r, "a, b"'),
  moments: ofValues((text) => parseMoment(text, ZONE), '2027-03-01 19:00', '2027-03-01T19:00:05+01:00'),
  'opening hours': ofValues((text) => parseHours(text, ZONE), 'Mon-Fri 18:00-08:00 UTC', '9am to 5pm'),

  'right ascensions': ofValues(parseRa, '05:35:17.3', '5h35m17s', '83.8'),
  declinations: ofValues(parseDec, '-05 23 28', '+42°47\'04"'),
  degrees: ofValues(parseDegrees, '17 52 45', '-70.8'),
  coordinates: ofValues(parseCoordinates, '19 25 27.9 +42 47 04', '83.8, -5.4'),
};
