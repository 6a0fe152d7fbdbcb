import { expect } from '@playwright/test';
import { card, expectAccessible, field, fill, goTo, test } from './fixtures';

test('the editor shows what matches as one types, and a job that matches nothing is told what would', async ({
  page,
  server,
}) => {
  for (const [name, cpus] of Object.entries({ small: 300, large: 500 })) {
    await server.api.resources.add.mutate({ file: { name, kind: 'local', cpus, attributes: { Floor: cpus / 100 } } });
  }
  await goTo(page, 'Registry');
  await page.getByRole('link', { name: 'Try an expression' }).click();
  const matches = page.getByRole('region', { name: 'Matches' });
  await expect(matches).toContainText('3 of 3 targets match');

  await fill(page, { Requirements: 'Floor >= && true' });
  await expect(field(page, 'Requirements')).toHaveAccessibleDescription(/at column 10/);
  await fill(page, { Requirements: 'Flor >= 3' });
  await expect(matches).toContainText('Neither the job nor these targets define Flor');
  await fill(page, { Requirements: 'Floor >= 3', Rank: '-Cpus' });
  await expect(matches).toContainText('2 of 3 targets match');
  await expect(matches.getByRole('row')).toHaveText([/Floor.*Cpus/, /small.*-3003300/, /large/, /local.*undefined/]);
  await expectAccessible(page);

  await goTo(page, 'Submit');
  await fill(page, { Script: 'true', Cpus: '600' });
  const changes = page.getByRole('list', { name: 'Changes that would match' });
  await expect(changes).toContainText('500 instead of 600 would fit 1 machine');
  await page.getByText('Placement').click();
  await fill(page, { Requirements: 'Cpus * 2 > RequestCpus' });
  await expect(matches).toContainText('1 of 3 targets matches');

  const { id } = await server.api.jobs.submit.mutate({
    job: { script: 'true', requirements: 'Floor > 3 && Cpus < 400' },
  });
  await page.goto(`/jobs/${id}`);
  const clauses = card(page, 'Why it waits').getByRole('table', { name: 'Clauses' });
  await expect(clauses.getByRole('row', { name: 'Floor > 3' }).getByRole('cell')).toHaveText(['Floor > 3', '1', '1']);
  await expect(clauses.getByRole('row', { name: 'Cpus < 400' }).getByRole('cell')).toHaveText(['Cpus < 400', '2', '0']);
  expect((await server.cli(['why', id])).stdout).toMatch(/^Cpus < 400 +2 +0$/m);
});
