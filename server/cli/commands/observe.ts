import { createInterface } from 'node:readline';
import type { z } from 'zod';
import { type NightPlan, planNights } from '../../broker/nights';
import { nightInstance, skyCase } from '../../broker/nights/instance';
import { exactMoment } from '../../model/calendar';
import { InputError, invalid, MOST_PROBLEMS, messageOf, type Problem } from '../../model/errors';
import { problemsOf } from '../../model/fields';
import { LIMITS } from '../../model/limits';
import { counted, formatDuration } from '../../model/units';
import { positionAt } from '../../sky';
import { readUserFile } from '../files';
import { type JsonOption, print, table } from '../output';

function readJson<Value>(schema: z.ZodType<Value>, text: string, place: Pick<Problem, 'file' | 'line'>): Value {
  let written: unknown;
  try {
    // Programs write null for a limit that does not apply.
    written = JSON.parse(text, (_, value) => value ?? undefined);
  } catch (error) {
    throw invalid('', `is not JSON: ${messageOf(error)}`, place);
  }
  const { data, error } = schema.safeParse(written);
  if (!error) return data;
  throw new InputError(
    problemsOf(error)
      .slice(0, MOST_PROBLEMS)
      .map((problem) => ({ ...problem, ...place })),
  );
}

function describe({ bookings, score, crowdedOut, unobservable }: NightPlan): string {
  const rows = bookings.map(({ start, end, telescope, request }) => [
    exactMoment(start),
    formatDuration((end - start) / 1000),
    telescope,
    request,
  ]);
  const left = `${crowdedOut.length} crowded out, ${unobservable.length} not observable`;
  const summary = `${counted(bookings.length, 'request')} planned, ${left}. Score: ${Number(score.toFixed(2))}.`;
  return `${table([['START', 'LENGTH', 'TELESCOPE', 'REQUEST'], ...rows])}\n\n${summary}`;
}

export async function plan(file: string, options: JsonOption): Promise<void> {
  const planned = planNights(readJson(nightInstance, await readUserFile(file, LIMITS.workflowBytes), { file }));
  const { bookings, ...totals } = planned;
  const schedule = bookings.map(({ request, telescope, start, end }) => ({
    request,
    telescope,
    start: exactMoment(start),
    end: exactMoment(end),
  }));
  print(options, { schedule, ...totals }, () => describe(planned));
}

export async function sky(): Promise<void> {
  let line = 0;
  for await (const text of createInterface({ input: process.stdin, crlfDelay: Infinity })) {
    line++;
    if (!text.trim()) continue;
    const { site, time, target } = readJson(skyCase, text.trim(), { line });
    process.stdout.write(`${JSON.stringify(positionAt(site, time, target))}\n`);
  }
}
