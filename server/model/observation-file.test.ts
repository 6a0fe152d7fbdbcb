import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readDocument } from './document';
import { validate } from './fields';
import { jobFile, toJobFile } from './job-file';
import { framesOf, windowsOf, withoutFirst } from './observation';
import { withReductions } from './reduction';
import { resourceFile } from './resource';
import { workflowFile } from './workflow-file';

const HOUR = 3_600_000;
const light = { target: '05 35 17 -05 23 28', exposures: { time: '1s' } };
const observe = (more: object) => validate(jobFile, { observe: { ...light, ...more } }).observe!;

it('reads a file as astronomers type it, with times in UTC', () => {
  const text = `observe:
  target: {ra: 05h35m17s, dec: -00 30 00}
  exposures: [{filter: R, time: 500ms, count: 2, binning: 2x2}, {type: Bias}]
  windows: {start: 2027-03-01 20:00, end: 2 Mar 2027}
  maxMoonIllumination: 40%
  minAperture: 16in
  minFieldOfView: 30'
`;
  expect(readDocument(jobFile, text.replaceAll('\n', '\r\n')).value.observe).toMatchObject({
    target: { ra: expect.closeTo(83.8208, 4), dec: -0.5 },
    exposures: [
      { type: 'light', filter: 'R', seconds: 0.5, count: 2, binning: 2 },
      { type: 'bias', seconds: 0 },
    ],
    windows: [{ start: Date.UTC(2027, 2, 1, 20), end: Date.UTC(2027, 2, 3) }],
    ...{ maxMoonIllumination: 0.4, minAperture: expect.closeTo(0.4064, 6), minFieldOfView: 0.5 },
  });
});

it.each([
  [{ target: { ra: 10, dec: 91 } }, /observe.target.dec: .*-90 to \+90/],
  [{ target: { ra: '25:00:00', dec: 0 } }, /observe.target.ra: .*24 hours/],
  [{ windows: { start: '2027-03-01 25:00', end: '2027-03-03' } }, /windows.0.start: "25:00" is not a time of day/],
  [{ windows: { start: '2027-03-02', end: '2027-03-01 10:00' } }, /windows.0.end: .*before it starts/],
  [{ target: undefined }, /target: is required for light frames/],
  [{ exposures: { time: 60 } }, /60 has no unit/],
  [{ exposures: [{ time: '1s' }, { type: 'flat', time: '1s' }] }, /an observation of their own/],
  [{ exposures: [1, 2].map(() => ({ time: '1s', count: 2000 })) }, /more than 2,000 frames/],
  [{ repeat: { every: '1d' } }, /needs a count/],
  [
    { repeat: { every: '1d', count: 3 }, windows: { start: '2027-03-01', end: '2027-03-02' } },
    /visit 3 would come after/,
  ],
  [{ minAperture: 14 }, /14 has no unit/],
  [{ airmass: 2 }, /did you mean "maxAirmass"/],
])('refuses %j', (more, message) => expect(() => observe(more)).toThrow(message));

const exposures = fc.array(
  fc.record({
    type: fc.constantFrom('light', 'dark'),
    time: fc.integer({ min: 1, max: 1e7 }).map((time) => `${time}ms`),
    count: fc.integer({ min: 1, max: 9 }),
  }),
  { maxLength: 4 },
);

it('writes a file that gives the observation back', () => {
  const angle = (min: number, max: number) => fc.double({ min, max, noNaN: true, maxExcluded: true }).map((x) => x + 0);
  const some = fc.record({
    target: fc.record({ ra: angle(0, 360), dec: angle(-90, 90) }),
    exposures: exposures.map((more) => [light.exposures, ...more]),
    repeat: fc.constantFrom(undefined, { every: '90m', within: '10m', count: 4 }),
    minAperture: fc.integer({ min: 1, max: 400 }).map((inches) => `${inches}in`),
    minFieldOfView: fc.integer({ min: 1, max: 9000 }).map((seconds) => `${seconds}arcsec`),
  });
  fc.assert(
    fc.property(some, (written) => {
      const spec = validate(jobFile, { observe: written, reduce: { script: 'true' } });
      expect(validate(jobFile, toJobFile(spec))).toEqual(spec);
    }),
  );
});

it('leaves exactly the frames that have not been taken', () => {
  fc.assert(
    fc.property(exposures, fc.nat(40), (more, taken) => {
      const observation = observe({ exposures: [light.exposures, ...more] });
      const unnumbered = (frames: ReturnType<typeof framesOf>) => frames.map(({ number, ...frame }) => frame);
      expect(unnumbered(framesOf(withoutFirst(observation, taken)))).toEqual(
        unnumbered(framesOf(observation).slice(taken)),
      );
    }),
  );
});

it('gives each visit of a series its own part of the windows, and its own reduction', () => {
  const start = Date.UTC(2027, 2, 1);
  const series = {
    ...light,
    windows: { start: '2027-03-01', end: '2027-03-01 04:30' },
    repeat: { every: '2h', within: '1h' },
  };
  const spec = validate(jobFile, { observe: series, reduce: { script: 'true' }, project: 'novae' });
  const { tasks } = withReductions(spec, []).workflow;
  expect(tasks.flatMap(({ spec }) => (spec.observe ? windowsOf(spec.observe, 1, 0) : []))).toEqual(
    [0, 2, 4].map((hours) => ({ start: start + hours * HOUR, end: start + Math.min(hours + 1, 4.5) * HOUR })),
  );
  expect(tasks.at(-1)).toMatchObject({ name: 'reduce-3', after: ['visit-3'], spec: { project: 'novae' } });
});

it("keeps a workflow's defaults for computers from its observations", () => {
  const defaults = { cpus: 4, resource: 'orion', project: 'novae' };
  const [task] = validate(workflowFile, { defaults, tasks: { look: { observe: light } } }).tasks;
  expect([task!.spec.cpus, task!.spec.resource, task!.spec.project]).toEqual([0, undefined, 'novae']);
  expect(() => validate(jobFile, { observe: light, cpus: 4 })).toThrow(/cpus: does not apply to an observation/);
});

it('reads a telescope, and refuses what its kind lacks or has no use for', () => {
  const telescope = { site: { latitude: '30 14 27 S', longitude: 289.25, elevation: '2715 m' }, filters: ['B', 'V'] };
  const file = { name: 'south', kind: 'indi', indi: { host: 'dome.example.org' }, telescope };
  expect(validate(resourceFile, file).telescope).toMatchObject({
    site: { latitude: expect.closeTo(-30.2408, 4), longitude: -70.75, elevation: 2715 },
    filters: { B: [], V: [] },
  });
  expect(() => validate(resourceFile, { ...file, runAs: 'ada' })).toThrow(/runAs: does not apply to the kind indi/);
  expect(() => validate(resourceFile, { ...file, kind: 'rtml' })).toThrow(/rtml: is required.*aperture: is required/s);
});
