// Observations that come in the documents of other systems.
import assert from 'node:assert/strict';
import { validate } from '../../server/model/fields';
import type { Observation } from '../../server/model/observation';
import { observationFile } from '../../server/model/observation-file';
import { writeLco } from '../../server/translators/lco/write';
import { asWorkflow } from '../../server/translators/requests';
import { writeRtml } from '../../server/translators/rtml/write';
import { below, saved, targetOf, times, word } from './inputs';
import type { Feature } from './stage';

const submitting = (format: string, file: string, write: (observations: Observation[]) => string): Feature => ({
  name: `Submit ${format} of # requests`,
  usual: 10,
  prepare(stage, size) {
    const { random } = stage;
    const text = write(
      times(size, () =>
        validate(observationFile, {
          target: { name: word(random), ...targetOf(random) },
          exposures: { filter: 'V', time: `${1 + below(300, random)}s` },
        }),
      ),
    );
    const path = saved(file, text);
    const isWhole = async (id: string): Promise<void> =>
      assert.equal((await stage.call('jobs.status', { id })).jobCount, size);
    return {
      async page(start) {
        await stage.openForm('/observe');
        start();
        await stage.pick('Open a YAML, RTML or LCO file', path);
        await stage.press(`Submit all ${size} unchanged`);
        await stage.shows('main a', 'Submit again');
        await isWhole(stage.page.url().replace(/.*\//, ''));
      },
      cli: async () => isWhole((await stage.cli(['submit', path])).trim()),
      async api() {
        const { jobs } = await stage.call('jobs.readRequests', { text, file });
        await isWhole((await stage.call('workflows.submit', { workflow: asWorkflow(jobs) })).id);
      },
    };
  },
});

export const REQUESTS: Feature[] = [
  submitting('an RTML document', 'survey.rtml', (all) => writeRtml(all, { time: Date.now(), uid: 'survey' })),
  submitting('a Las Cumbres group', 'survey.json', (all) => writeLco(all, { time: Date.now(), project: 'KEY-001' })),
];
