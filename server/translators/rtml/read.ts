import { InputError, invalid, messageOf, type Problem } from '../../model/errors';
import type { JobFile } from '../../model/job-file';
import { LIMITS } from '../../model/limits';
import type { ObservationFile } from '../../model/observation-file';
import { counted } from '../../model/units';
import { jobOf, throwIfAny } from '../requests/jobs';
import type { ImportedRequests } from '../requests/types';
import { type Draft, interpret } from './elements';
import { childOf, DEEPEST, descendantsOf, type Element, parseRtml } from './xml';

/** References and shared elements are read once for each use. */
const MOST_VISITS = 200_000;
const EQUIPMENT = ['Device', 'Camera', 'Setup', 'Detector', 'FilterWheel'];
/** A Schedule inside another that holds only these is one of its exposures, not an observation of its own. */
const OF_AN_EXPOSURE = [...EQUIPMENT, 'Exposure', 'CalibrationObservation', 'Description'];

const refusal = (line: number, message: string): InputError => invalid('', message, { line });

const isSchedule = ({ name }: Element): boolean => name === 'Schedule';

class Reader {
  readonly problems: Problem[] = [];
  readonly notes = new Set<string>();
  readonly jobs: JobFile[] = [];
  private readonly byId: Map<string | undefined, Element>;
  private visits = 0;

  constructor(
    root: Element,
    private readonly now: number,
  ) {
    this.byId = new Map(descendantsOf(root).map((element) => [element.attributes.id, element]));
  }

  private resolved(element: Element, depth: number): Element {
    if (++this.visits > MOST_VISITS || depth > DEEPEST)
      throw refusal(element.line, 'its references lead in circles, or to too much');
    const { ref, uref } = element.attributes;
    if (uref) throw refusal(element.line, `${element.name} refers to ${uref}, but other documents are not fetched`);
    const meant = ref ? this.byId.get(ref) : element;
    if (meant?.name !== element.name) throw refusal(element.line, `there is no ${element.name} with the id "${ref}"`);
    return meant;
  }

  private read(written: Element, draft: Draft, depth = 0): void {
    const element = this.resolved(written, depth);
    const enter = (...but: string[]): void => {
      for (const child of element.children) if (!but.includes(child.name)) this.read(child, draft, depth + 1);
    };
    try {
      interpret(element, { draft, enter, now: this.now, note: (text) => this.notes.add(text) });
    } catch (error) {
      if (error instanceof InputError) throw error;
      this.problems.push({ line: element.line, path: element.name, message: messageOf(error) });
    }
  }

  private draftOf(elements: Element[]): Draft {
    const draft: Draft = { target: {}, setup: {}, exposures: [], windows: [], limits: {}, rest: {} };
    for (const element of elements) this.read(element, draft);
    return draft;
  }

  /** An Observation of version 2, or a Schedule of version 3. `shared` is what stands around it. */
  observation(written: Element, shared: Element[], depth = 0): void {
    const unit = this.resolved(written, depth);
    const inner = isSchedule(unit) ? unit.children.filter(isSchedule) : [];
    const own = {
      ...unit,
      children: isSchedule(unit) ? unit.children.filter((child) => !isSchedule(child)) : unit.children,
    };
    const elements = [
      ...shared.filter(({ name }) => !(['Target', ...EQUIPMENT].includes(name) && childOf(own, name))),
      own,
    ];
    if (this.jobs.length >= LIMITS.listItems) {
      throw refusal(unit.line, `holds more than ${counted(LIMITS.listItems, 'observation')}`);
    }
    if (inner.every((part) => this.resolved(part, depth).children.every(({ name }) => OF_AN_EXPOSURE.includes(name)))) {
      this.add(elements, inner, unit.line);
      return;
    }
    if (childOf(own, 'Exposure'))
      throw refusal(unit.line, 'a Schedule holds either an Exposure or other observations, not both');
    const around = [...elements.slice(0, -1), ...own.children];
    for (const part of inner) this.observation(part, around, depth + 1);
  }

  private add(elements: Element[], parts: Element[], line: number): void {
    const problemsBefore = this.problems.length;
    const targets = elements.filter(({ name }) => name === 'Target');
    if (targets.length > 1)
      throw refusal(line, `does not say which of ${targets.length} targets it means; give it a Target with a ref`);
    const draft = this.draftOf(elements);
    const exposures = [draft, ...parts.map((part) => this.draftOf([part]))].flatMap(({ setup, exposures }) =>
      exposures.map(({ seconds, count }) => ({ ...draft.setup, ...setup, time: `${seconds}s`, count })),
    );
    if (this.problems.length > problemsBefore) {
      if (this.problems.length > LIMITS.listItems) throwIfAny(this.problems);
      return;
    }
    const { target, windows, limits, rest } = draft;
    const { minAperture, minFieldOfView } = limits;
    const needsTarget = exposures.some(({ type }) => !type);
    if (exposures.length === 0) throw refusal(line, 'the observation has no Exposure');
    if (needsTarget && (target.ra === undefined || target.dec === undefined)) {
      throw refusal(
        line,
        'the observation has no Target with a RightAscension and a Declination; names are not looked up',
      );
    }
    const observe = {
      ...limits,
      ...rest,
      target: needsTarget ? (target as ObservationFile['target']) : undefined,
      exposures,
      windows,
      minAperture: minAperture && `${minAperture}m`,
      minFieldOfView: minFieldOfView && `${minFieldOfView}deg`,
    };
    const job = jobOf(observe, this.problems, (problem) => ({ ...problem, line }));
    if (job) this.jobs.push(job);
  }
}

/** A window without a start begins `now`. */
export function readRtml(text: string, now: number): ImportedRequests {
  const { root, version, kind } = parseRtml(text);
  if (kind !== 'request') throw refusal(root.line, `is an RTML document of the kind "${kind}", not a request`);
  const unitName = version.startsWith('2') ? 'Observation' : 'Schedule';
  const units = root.children.filter(({ name }) => name === unitName);
  if (units.length === 0) throw refusal(root.line, `holds no ${unitName}`);
  const reader = new Reader(root, now);
  const shared = root.children.filter(({ name }) => name !== unitName);
  for (const unit of units) reader.observation(unit, shared);
  throwIfAny(reader.problems);
  if (root.attributes.expires) reader.notes.add("the document's expiry is left out; only its windows count");
  return { jobs: reader.jobs, notes: [...reader.notes] };
}
