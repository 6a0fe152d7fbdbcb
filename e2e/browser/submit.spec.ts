import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { scratch } from '../support/server';
import { card, expectAccessible, field, fill, goTo, openGanttBar, pickFiles, press, test, title } from './fixtures';

test('a job goes from the form to its output, its files and its bar, and again', async ({ page }) => {
  const folder = scratch({ 'greet.sh': '#!/bin/sh\necho "<b>hello</b>"\n', 'data/deep/é 1.txt': 'from a folder\n' });
  await fill(page, {
    Name: 'first',
    Script: './greet.sh; cat data/deep/* | tee copy.txt; echo warned >&2',
    Memory: 'lots',
  });
  await expect(field(page, 'Memory')).toHaveAccessibleDescription(/"lots" is not a size/);
  await press(page, 'Submit job');
  await expect(field(page, 'Memory')).toBeFocused();

  await fill(page, { Memory: '900T' });
  await expect(page.getByText('No resource could ever run this job')).toBeVisible();
  await fill(page, { Memory: '100M', 'Output files': 'copy.txt' });
  await expect(page.getByRole('list', { name: 'Ranking' })).toContainText(/local.*Has room/);

  await pickFiles(page, 'Add files', join(folder, 'greet.sh'));
  await pickFiles(page, 'Add a folder', join(folder, 'data'));
  await expect(page.getByText('1 file, 14 B')).toBeVisible();
  await press(page, 'Submit job');

  await expect(title(page)).toHaveText('1 first Succeeded');
  await expect(field(page, 'stdout')).toHaveText('<b>hello</b>\nfrom a folder\n');
  await expect(field(page, 'stderr')).toContainText('warned');
  await expect(card(page, 'Timeline')).toContainText(/Queued.*Succeeded/);
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: 'Download copy.txt' }).click(),
  ]);
  expect(readFileSync(await download.path(), 'utf8')).toBe('from a folder\n');

  await openGanttBar(page, '1 first', 'local');

  await page.getByRole('link', { name: 'Submit again' }).click();
  await expect(field(page, 'Memory')).toHaveValue('100M');
  await field(page, 'Name').press('Control+Enter');
  await expect(title(page)).toHaveText('2 first Succeeded');
  await expect(field(page, 'stdout')).toContainText('from a folder');
});

test('many files share requests, and each keeps its name and content', async ({ page }) => {
  const names = Array.from({ length: 70 }, (_, at) => `${at + 10}.txt`);
  const folder = scratch(Object.fromEntries(names.map((name) => [name, `${name}\n`])));
  let requests = 0;
  page.on('request', (request) => request.url().includes('/api/uploads') && requests++);
  await fill(page, { Script: 'for name in *.txt; do grep -x "$name" "$name"; done' });
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), press(page, 'Add files')]);
  await chooser.setFiles(names.map((name) => join(folder, name)));
  await press(page, 'Remove 10.txt');
  await press(page, 'Submit job');
  await expect(field(page, 'stdout')).toHaveText(names.slice(1).join('\n'));
  expect(requests).toBe(3);
});

test('a pasted script or an opened job file fills in the form', async ({ page, context }) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  const script =
    '#!/bin/bash\n#SBATCH -J sweep -t 90 --mem=200 --array=1-2\n#SBATCH --constraint=avx\necho "task $SLURM_ARRAY_TASK_ID"\n';
  await page.evaluate((text) => navigator.clipboard.writeText(text), script);
  await field(page, 'Script').press('Control+V');
  await expect(page.getByRole('status').filter({ hasText: 'Filled in from your Slurm script' })).toContainText(
    '--constraint',
  );
  for (const [label, value] of Object.entries({ Name: 'sweep', Time: '1h30m', Memory: '200M', Array: '1-2' })) {
    await expect(field(page, label)).toHaveValue(value);
  }
  await expectAccessible(page);
  await fill(page, { Script: script.replace('-t 90', '-t 5') });
  await press(page, 'Read them');
  await expect(field(page, 'Time')).toHaveValue('5m');
  await press(page, 'Submit job');
  await page.getByRole('link', { name: '1.2 sweep' }).click();
  await expect(field(page, 'stdout')).toContainText('task 2');

  await goTo(page, 'Submit');
  const folder = scratch({
    'bad.yaml': 'script: ls\nmemroy: 1G\n',
    'a b.txt': 'content',
  });
  await pickFiles(page, 'Open a script or job.yaml', join(folder, 'bad.yaml'));
  await expect(page.getByText('bad.yaml:2: memroy: unknown key; did you mean "memory"?')).toBeVisible();
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(['\uFEFFcommand: [cat, a b.txt]\r\ninputs: [a b.txt]\r\n'], 'job.yaml'));
    return transfer;
  });
  await field(page, 'Script').dispatchEvent('drop', { dataTransfer });
  await expect(field(page, 'Command')).toHaveValue("cat 'a b.txt'");
  await expect(page.getByRole('button', { name: 'Submit job' })).toBeDisabled();
  await pickFiles(page, 'Add files', join(folder, 'a b.txt'));
  await press(page, 'Submit job');
  await expect(field(page, 'stdout')).toContainText('content');
});
