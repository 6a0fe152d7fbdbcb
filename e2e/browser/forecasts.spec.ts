import { expect } from '@playwright/test';
import { card, field, fill, goTo, press, test } from './fixtures';

test('an admin sets the acceptable wait and the MILP, and a waiting job shows its expected start', async ({
  page,
  server,
}) => {
  const submit = async (job: object): Promise<string> =>
    (await server.api.jobs.submit.mutate({ job: { script: 'sleep 600', cpus: 4, time: '1h', ...job } })).id;
  await server.api.config.import.mutate({ config: { resources: [{ name: 'local', cpus: 4 }] } });
  const running = await submit({});
  await expect.poll(async () => (await server.api.jobs.status.query({ id: running })).state).toBe('running');
  const id = await submit({ acceptableWait: '5m' });

  await goTo(page, 'Sharing');
  await press(card(page, 'Defaults and weights'), 'Edit');
  await fill(page.getByRole('dialog'), { 'Acceptable wait: factor': '1.28', 'Acceptable wait: base': '-10m' });
  await field(page.getByRole('dialog'), 'MILP planner').selectOption('Fewest late jobs');
  await press(page, 'Save');
  await expect(page.getByRole('dialog')).toBeHidden();
  expect(await server.api.config.export.query()).toMatchObject({
    patience: { factor: 1.28, base: '-10m' },
    milp: 'late',
  });

  await page.goto(`${server.url}/jobs/${id}`);
  await expect(card(page, 'Why it waits')).toContainText(/Expected to start on local in about .* \(80% range: /);
  await page.goto(`${server.url}/submit`);
  await fill(page, { Script: 'true' });
  await expect(page.getByText(/Expected to start on local in about .* \(80% range: /)).toBeVisible();
  await server.api.jobs.cancel.mutate({ ids: [id, running] });
});
