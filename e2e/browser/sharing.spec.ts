import { readFile } from 'node:fs/promises';
import { expect, type Locator, type Page } from '@playwright/test';
import { ADMIN, card, choose, expectAccessible, field, fill, goTo, press, test, title } from './fixtures';

const row = (page: Page, id: string): Locator => page.getByRole('row').filter({ has: field(page, `Select job ${id}`) });
const dialog = (page: Page): Locator => page.getByRole('dialog');

async function add(page: Page, noun: string, values: Record<string, string>): Promise<void> {
  await press(page, `New ${noun}`);
  await fill(dialog(page), values);
  await press(page, 'Save');
  await expect(dialog(page)).toBeHidden();
}

test('a department, project, queue, limit and reservation each hold a job, and one goes to the top', async ({
  page,
  server,
}) => {
  const submit = async (name: string, job: object): Promise<string> =>
    (await server.api.jobs.submit.mutate({ job: { name, script: 'sleep 600', resource: 'local', ...job } })).id;
  const resources = [
    { name: 'local', cpus: 8 },
    { name: 'spare', kind: 'local' },
    { name: 'teaching', kind: 'local', cpus: 2 },
  ];
  await server.api.config.import.mutate({ config: { resources } });

  await goTo(page, 'Sharing');
  await add(page, 'project', { Name: 'sky', Tickets: '50' });
  await add(page, 'project', { Name: 'course' });
  await add(page, 'department', { Name: 'physics', Users: ADMIN.email, Resources: 'local, teaching' });
  await add(page, 'queue', { Name: 'small', Slots: '1' });
  await add(page, 'limit', { Name: 'one-at-a-time', Jobs: '1', Projects: 'sky' });
  await add(page, 'reservation', {
    Name: 'lab-class',
    Resource: 'teaching',
    From: '2020-01-01',
    To: '1 Jan 2090 18:00',
    Projects: 'course',
  });
  await expect(card(page, 'Reservations')).toContainText('binds only our own jobs');

  await choose(page, 'Actions for the queue small', 'Edit');
  await fill(dialog(page), { 'Most cpus': '4' });
  await press(page, 'Save');
  await expect(dialog(page).getByRole('alert')).toHaveText("maxCpus: is more than the queue's 1 slots");
  await expectAccessible(page);
  await press(page, 'Back');
  await expect(field(page, 'Queues').getByRole('row')).toHaveText(['NameSlotsActions', 'small1']);

  const running = await submit('running', { queue: 'small', project: 'sky' });
  await goTo(page, 'Queue');
  await expect(row(page, running)).toContainText('Running');
  const next = await submit('next', { queue: 'small' });
  const held = {
    [next]: /queue.*small/,
    [await submit('limited', { project: 'sky' })]: /limit.*one-at-a-time/,
    [await submit('outsider', { resource: 'teaching' })]: /reserv.*lab-class/,
    [await submit('elsewhere', { resource: 'spare' })]: /department/,
  };
  for (const [id, reason] of Object.entries(held)) await expect(row(page, id)).toContainText(reason);
  await expect(row(page, await submit('student', { resource: 'teaching', project: 'course' }))).toContainText(
    'Running',
  );

  const urgent = await submit('urgent', { queue: 'small' });
  await choose(page, `Actions for job ${urgent}`, 'Change');
  await fill(dialog(page), { Priority: '-500' });
  await press(dialog(page), 'Change');
  await expect(row(page, urgent)).toContainText(/share\s[\d.,]+, POSIX\s-500/);
  await choose(page, `Actions for job ${urgent}`, 'Move to the top');
  await expect(row(page, urgent)).toContainText('Top');
  await expectAccessible(page);
  await server.api.jobs.cancel.mutate({ ids: [running] });
  await expect(row(page, urgent)).toContainText('Running');
  await expect(row(page, next)).toContainText('Queued');

  await goTo(page, 'Accounting');
  await page.getByRole('radio', { name: 'Department' }).click();
  await expect(field(page, 'Use')).toContainText('physics');
  await expect(card(page, 'Share against entitlement')).toContainText('sky');
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: 'Sums as CSV' }).click(),
  ]);
  expect(await readFile(await download.path(), 'utf8')).toMatch(/^"department",.*\r\n"physics",/);

  await page.goto('/audit');
  await expect(field(page, 'Audit log')).toContainText('Added queue small: {slots: 1}.');
  await server.api.jobs.cancel.mutate({ ids: (await server.api.jobs.list.query()).rows.map(({ id }) => id) });
});

test('an import shows its changes first, and the form offers what it added', async ({ page }) => {
  await goTo(page, 'Sharing');
  await press(page, 'Import');
  await fill(page, { YAML: 'queues:\n  - name: night\n    slots: some' });
  await press(page, 'Check');
  await expect(dialog(page).getByRole('alert')).toContainText('line 3: queues.0.slots');
  await fill(page, { YAML: 'queues: [{name: night, slots: 0}]' });
  await press(page, 'Check');
  await expect(dialog(page)).toContainText('Added queue night');
  await press(dialog(page), 'Import');
  await expect(field(page, 'Queues')).toContainText('night');

  await press(card(page, 'Defaults and weights'), 'Edit');
  await fill(page, { 'Weight of waiting': '25' });
  await press(page, 'Save');
  await expect(card(page, 'Defaults and weights')).toContainText('Weight of waiting25');

  await goTo(page, 'Submit');
  await page.getByText('Queue and priority').click();
  await field(page, 'Queue').selectOption('night');
  await fill(page, { Script: 'true', Priority: '-5', Deadline: '1 Mar 2090' });
  await press(page, 'Submit job');
  await expect(title(page)).toContainText('Queued');
  await expect(card(page, 'Details')).toContainText(/Queuenight.*POSIX\s-5/);
});

test("a row's menu stays in view when its table is wider than the screen", async ({ page, server }) => {
  const projects = [{ name: 'astronomy', tickets: 50, functional: 10, override: 5, users: [ADMIN.email] }];
  await server.api.config.import.mutate({ config: { projects } });
  await goTo(page, 'Sharing');
  await page.setViewportSize({ width: 375, height: 900 });
  await expect(field(page, 'Actions for the project astronomy')).toBeInViewport({ ratio: 1 });
});

test('a wide job shows the start that is reserved for it', async ({ page, server }) => {
  await server.api.config.import.mutate({ config: { resources: [{ name: 'local', cpus: 2 }] } });
  await goTo(page, 'Queue');
  await server.api.jobs.submit.mutate({ job: { script: 'sleep 600', time: '20m' } });
  await expect(row(page, '1')).toContainText('Running');
  await server.api.jobs.submit.mutate({ job: { script: 'true', cpus: 2, time: '1m' } });
  await expect(row(page, '2')).toContainText('Start reserved for');
  await server.api.jobs.cancel.mutate({ ids: ['1'] });
  await expect(row(page, '2')).toContainText('Succeeded');
});
