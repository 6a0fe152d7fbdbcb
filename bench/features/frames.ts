// The images that an observatory has sent back.
import assert from 'node:assert/strict';
import { readdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { decode } from 'fast-png';
import { siteAt } from '../../e2e/support/observatories';
import { scratch } from '../../e2e/support/server';
import type { Random } from '../../server/broker/planning/random';
import { withCards } from '../../server/sites/telescopes/fits';
import { below, times, word } from './inputs';
import type { Feature, Stage } from './stage';

/** A square of noise, with 16 bits to a pixel. */
function frameOf(megapixels: number, random: Random): Buffer {
  const side = Math.round(1000 * Math.sqrt(megapixels));
  const blank = Buffer.from(`${'SIMPLE  =                    T'.padEnd(80)}END`.padEnd(2880));
  const header = withCards(blank, { BITPIX: 16, NAXIS: 2, NAXIS1: side, NAXIS2: side, OBJECT: word(random) });
  const pixels = new Uint16Array(side * side).map(() => below(2 ** 16, random));
  return Buffer.concat([header, Buffer.from(pixels.buffer)]);
}

/** Answers an observation's RTML request with the frames. Returns the job, once it has succeeded. */
async function observed(stage: Stage, count: number, megapixels: number): Promise<string> {
  const frames = Object.fromEntries(times(count, (at) => [`${at}.fits`, frameOf(megapixels, stage.random)]));
  const [name, rtml] = [word(stage.random), { requests: scratch(), replies: scratch(frames) }];
  const telescope = { site: siteAt('midnight', 45), aperture: '1m', filters: ['V'] };
  await stage.borrow({ name, kind: 'rtml', interval: '1s', telescope, rtml });
  const observe = { target: { ra: below(360, stage.random), dec: 88 }, exposures: { time: '1s', count } };
  const { id } = await stage.call('jobs.submit', { job: { observe, resource: name } });
  await stage.reaches(id, 'pending');
  const [uid] = readdirSync(rtml.requests).map((file) => basename(file, '.rtml'));
  const images = Object.keys(frames).map((file) => `<ImageData type="FITS16"><Uri>${file}</Uri></ImageData>`);
  const body = images.map((image) => `<Schedule><Observation>${image}</Observation></Schedule>`).join('');
  writeFileSync(
    join(rtml.replies, 'reply.rtml'),
    `<RTML version="3.1a" mode="complete" uid="rtml://${uid}">${body}</RTML>`,
  );
  await stage.reaches(id, 'succeeded');
  return id;
}

/** Until every preview in sight shows. */
async function viewed(stage: Stage, id: string, count: number): Promise<void> {
  await stage.open(`/jobs/${id}`, `[aria-label=Images] li:nth-child(${count}) img`);
  await stage.page.waitForFunction(() => {
    const inSight = [...document.images].filter((image) => image.getBoundingClientRect().top < innerHeight);
    return inSight.length && inSight.every((image) => image.naturalWidth);
  });
}

export const FRAMES: Feature[] = [
  {
    name: 'See, fetch or list # frames of 2 MB',
    usual: 5,
    async prepare(stage, size) {
      const id = await observed(stage, size, 1);
      return {
        page: () => viewed(stage, id, size),
        async cli() {
          const folder = scratch();
          await stage.cli(['fetch', id, folder]);
          assert.equal(readdirSync(folder).length, size);
        },
        async api() {
          const { rows } = await stage.call('observations.frames', { id });
          assert.equal(rows.filter(({ object }) => object).length, size);
        },
      };
    },
  },
  {
    name: 'Preview a frame of # megapixels',
    usual: 4,
    async prepare(stage, size) {
      const id = await observed(stage, 1, size);
      const [frame] = (await stage.call('observations.frames', { id })).rows;
      assert(frame);
      return {
        page: () => viewed(stage, id, 1),
        api: async () => assert(decode(await stage.http(frame.previewUrl)).width > 100),
      };
    },
  },
];
