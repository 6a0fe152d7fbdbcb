import { expect, test } from 'vitest';
import { readDraft } from '../form/draft';
import { importObservations, OBSERVE_FORM, sketchOf, wholePosition } from './observe-form';

const target = { ra: '05:35:17.3', dec: '-00 30 00' };

test('typing in one row leaves the list a list, and a problem names its row', () => {
  const start = { observe: { target, exposures: [{ time: '1s' }, { time: '2s' }] } };
  const { input, problems } = readDraft(OBSERVE_FORM, {
    start,
    typed: { 'observe.exposures.0.filter': 'R', 'observe.exposures.1.time': '' },
  });
  expect(input.observe?.exposures).toEqual([{ time: '1s', filter: 'R' }, {}]);
  expect(problems.map(({ path }) => path)).toEqual(['observe.exposures.1.time']);
});

test('the target is drawn while other fields are wrong, with the limits that are right', () => {
  const sketch = sketchOf({ observe: { target, exposures: { time: 'soon' }, maxAirmass: 2, twilight: 'dusk' } });
  expect(sketch).toMatchObject({ target: { dec: -0.5 }, maxAirmass: 2, twilight: 'astronomical' });
  expect(sketchOf({ observe: { target: { ...target, dec: 91 } } })).toBeUndefined();
});

test('only what is surely a whole position is split', () => {
  expect(wholePosition('05 35 17.3 -00 30 00')).toEqual({ ra: '05:35:17.300', dec: '-00:30:00.00' });
  expect(wholePosition('90, 22.5')).toEqual({ ra: '06:00:00.000', dec: '+22:30:00.00' });
  for (const text of ['05 35', '10,68', '05 35 17.3', '25 00 00 +10 00 00'])
    expect(wholePosition(text)).toBeUndefined();
});

test('a job file is imported in the form that the fields read, unless it observes nothing', () => {
  const { jobs } = importObservations('observe:\n  target: 90 -10\n  exposures: {time: 1m}', 'a.yaml', 0);
  expect(jobs).toMatchObject([{ observe: { target: { ra: 90, dec: -10 }, exposures: [{ time: '60s' }] } }]);
  expect(() => importObservations('script: ls', 'a.yaml', 0)).toThrow('observe: is missing');
});
