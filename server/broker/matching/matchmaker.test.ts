import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { parseAd } from '../../classad';
import { Matchmaker, Pool } from '.';
import { ads, naiveOffers } from './testing';

const ids = fc.nat(15).map(String);
const rounds = fc.record({
  machines: fc.array(fc.tuple(ids, fc.option(ads))),
  jobs: fc.array(fc.tuple(ids, fc.option(fc.nat(3)))),
  now: fc.nat(3000),
});

test('every cycle is valid and maximal, and leaves no machine free that a job prefers', () => {
  let matched = 0;
  fc.assert(
    fc.property(fc.array(ads, { minLength: 4, maxLength: 4 }), fc.array(rounds), (shapes, rounds) => {
      const matchmaker = new Matchmaker();
      const [machines, jobs] = [new Map<string, string>(), new Map<string, string>()];
      for (const { now, ...changes } of rounds) {
        for (const [id, shape] of changes.jobs) {
          if (shape === null) {
            jobs.delete(id);
            matchmaker.removeJob(id);
          } else {
            jobs.set(id, shapes[shape].replace(/Unread = \d/, `Unread = ${Number(id) % 3}`));
            matchmaker.setJob(id, parseAd(jobs.get(id)!));
          }
        }
        for (const [id, ad] of changes.machines) {
          if (ad === null) {
            machines.delete(id);
            matchmaker.removeMachine(id);
          } else {
            machines.set(id, ad);
            matchmaker.setMachine(id, parseAd(ad));
          }
        }
        for (const { job, machine } of matchmaker.cycle(now)) {
          const offers = naiveOffers(jobs.get(job)!, machines, now);
          expect(offers).toContainEqual({ ...offers[0], id: machine });
          jobs.delete(job);
          machines.delete(machine);
          matched++;
        }
        for (const job of jobs.values()) expect(naiveOffers(job, machines, now)).toEqual([]);
      }
    }),
    { numRuns: 60 },
  );
  expect(matched).toBeGreaterThan(100);
});

test('JobPrio goes first, and then the oldest job', () => {
  const matchmaker = new Matchmaker();
  for (const [id, priority] of Object.entries({ old: 0, young: 0, urgent: 5 })) {
    matchmaker.setJob(id, parseAd(`[ JobPrio = ${priority}; Requirements = true ]`));
  }
  for (const id of ['a', 'b']) matchmaker.setMachine(id, parseAd('[ Requirements = true ]'));
  expect(matchmaker.cycle(0).map(({ job }) => job)).toEqual(['urgent', 'old']);
});

test('a cycle searches once for each group, and then only among the machines that changed', () => {
  const searched: string[][] = [];
  const { matches } = Pool.prototype;
  const spy = vi.spyOn(Pool.prototype, 'matches').mockImplementation(function (this: Pool<string>, job, now, search) {
    searched.push([...((search?.among as Iterable<string>) ?? ['all'])]);
    return matches.call(this, job, now, search);
  });
  const matchmaker = new Matchmaker();
  const job = (id: number) => parseAd(`[ ProcId = ${id}; Requirements = TARGET.Cpus > 4 ]`);
  matchmaker.setMachine('small', parseAd('[ Cpus = 1; Requirements = true ]'));
  for (let id = 0; id < 50; id++) matchmaker.setJob(`1.${id}`, job(id));
  expect(matchmaker.cycle(0)).toEqual([]);
  matchmaker.setJob('1.50', job(50));
  expect(matchmaker.cycle(0)).toEqual([]);
  matchmaker.setMachine('large', parseAd('[ Cpus = 8; Requirements = true ]'));
  expect(matchmaker.cycle(0)).toEqual([{ job: '1.0', machine: 'large' }]);
  spy.mockRestore();
  expect(searched).toEqual([['all'], ['large']]);
});
