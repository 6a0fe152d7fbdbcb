import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { expect } from '@playwright/test';
import { PROGRAM, scratch } from '../support/server';
import { card, expectAccessible, fill, goTo, press, signIn, test, title } from './fixtures';

test('a user joins a machine with the copied line, runs a job on it and removes it', async ({ page, server }) => {
  const ada = await server.addUser('Ada');
  await press(page, 'Sign out');
  await signIn(page, ada);
  await goTo(page, 'Registry');
  await press(page, 'Offer a machine');
  await fill(page, { Name: 'desk' });
  await press(page, 'Make the line');
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await press(page, 'Copy the join line');
  await expect(page.getByText('Copied')).toBeVisible();
  const line = await page.evaluate(() => navigator.clipboard.readText());
  await press(page, 'Close');
  await expect(card(page, 'Lines not used yet')).toContainText('desk');

  const home = scratch();
  symlinkSync(PROGRAM, `${home}/gridbroker`);
  const agent = spawn('bash', ['-c', line], {
    env: { ...process.env, HOME: home, PATH: `${home}:${process.env.PATH}` },
    stdio: 'inherit',
  });
  const exited = once(agent, 'exit');
  try {
    const row = page.getByRole('table', { name: 'Machines' }).getByRole('row', { name: 'desk' });
    await expect(row).toContainText(/Ready.*0 of \d+ cpus in use.*Ada/);
    await expect(card(page, 'Lines not used yet')).toBeHidden();
    await expectAccessible(page);

    const { id } = await ada.api.jobs.submit.mutate({ job: { script: 'echo at my desk; sleep 600' } });
    await expect(row).toContainText(/1 of \d+ cpus in use/);
    await page.goto(`/jobs/${id}`);
    await expect(page.getByText('at my desk', { exact: true })).toBeVisible();
    await ada.cli(['cancel', id]);
    await ada.cli(['wait', id]);

    await page.goto('/registry/desk');
    await expect(card(page, 'Its ad')).toContainText('OpSys"LINUX"');
    await expect(card(page, "Its owner's policy")).toContainText(ada.id);
    await press(page, 'Drain');
    await expect(title(page)).toContainText('Drained');
    await expectAccessible(page);
  } finally {
    agent.kill();
    await exited;
  }
  await expect(page.getByText('The agent has stopped.')).toBeVisible();
  await press(page, 'Remove');
  await press(page.getByRole('dialog'), 'Remove');
  await expect(page.getByText('No machine has joined')).toBeVisible();
});

test('a resource without a queue shows the cpus that it offers, and those in use', async ({ page, server }) => {
  await server.api.resources.update.mutate({ name: 'local', config: { name: 'local', kind: 'local', cpus: 7 } });
  await goTo(page, 'Registry');
  const tile = page.getByRole('listitem').filter({ hasText: 'local' });
  await expect(tile).toContainText('0 of 7 cpus in use');
  const { id } = await server.api.jobs.submit.mutate({ job: { script: 'sleep 600', cpus: 3 } });
  await expect(tile).toContainText('3 of 7 cpus in use');
  await server.cli(['cancel', id]);
  await expect(tile).toContainText('0 of 7 cpus in use');
});

test('an admin switches pilots on and off', async ({ page, server }) => {
  await server.api.resources.add.mutate({ file: { name: 'orion', kind: 'slurm', setup: 'exit 1' } });
  const settings = async () => (await server.api.resources.get.query({ name: 'orion' })).config?.pilots;
  const box = page.getByRole('checkbox', { name: 'Run short jobs in pilots' });
  await page.goto('/registry/orion');
  await press(page, 'Edit');
  await page.getByText('For many short jobs').click();
  await box.check();
  await fill(page, { 'Most cpus for a pilot': '16' });
  await expectAccessible(page);
  await press(page, 'Save');
  await expect(card(page, 'Pilots')).toContainText('None is out');
  expect(await settings()).toEqual({ server: server.url, longestJob: '10m', cpus: '16' });

  await press(page, 'Edit');
  await box.uncheck();
  await press(page, 'Save');
  await expect.poll(settings).toBeUndefined();
  await expect(card(page, 'Pilots')).toBeHidden();
});
