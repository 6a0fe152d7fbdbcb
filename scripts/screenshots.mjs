// Makes the pictures in docs/images from the demo. Build first. CHROMIUM names the browser, if not `chromium`.
import { execSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { chromium } from '@playwright/test';

const button = (page, name) => page.getByRole('button', { name, exact: true });

/** In this order, since the later ones need the demo to have run for a while. */
const PICTURES = {
  async overview(page) {
    await page.goto('/');
    await page.getByRole('heading', { name: 'Results' }).waitFor();
    await page.getByRole('button', { name: 'Change job' }).waitFor();
  },
  async queue(page) {
    await page.goto('/queue');
    await page.getByRole('button', { name: 'Jobs of array' }).first().click();
    await page.getByRole('link', { name: 'SEED=' }).first().waitFor();
  },
  async submit(page) {
    await page.goto('/submit?from=4');
    await page.getByRole('list', { name: 'Ranking' }).waitFor();
  },
  async template(page) {
    await page.goto('/templates/1');
    await page.getByLabel('Sweep Seed').check();
    await page.getByLabel('Seed', { exact: true }).fill('1..100');
    await button(page, 'Submit 100 jobs').waitFor();
  },
  async observe(page) {
    await page.goto('/observe');
    const target = { Object: 'M42', 'Right ascension': '05 35 17.3', Declination: '-05 23 28' };
    for (const [label, text] of Object.entries(target)) await page.getByLabel(label, { exact: true }).fill(text);
    await page.getByText('It can be observed').first().waitFor();
  },
  async job(page) {
    await page.emulateMedia({ colorScheme: 'dark' });
    await page.goto('/jobs/1.picture?file=mandelbrot.svg');
    await page.getByRole('img', { name: 'mandelbrot.svg' }).waitFor();
  },
  async gantt(page) {
    await page.goto('/jobs/5');
    await page.getByRole('heading', { name: 'Succeeded' }).waitFor();
    await page.goto('/gantt');
    await page.getByRole('heading', { name: 'Queue length' }).waitFor();
  },
};

async function makeAccount(page, setupLink) {
  await page.goto(setupLink);
  const account = { Name: 'Demo', Email: 'demo@example.org', Password: randomUUID() };
  for (const [label, text] of Object.entries(account)) await page.getByLabel(label, { exact: true }).fill(text);
  await button(page, 'Create account').click();
  await page.getByRole('navigation').waitFor();
}

process.chdir(path.join(import.meta.dirname, '..'));
const executablePath = process.env.CHROMIUM || execSync('command -v chromium', { encoding: 'utf8' }).trim();
const browser = await chromium.launch({ executablePath });
const demo = spawn(process.execPath, ['bin/gridbroker.js', 'demo', '--json'], { stdio: ['ignore', 'pipe', 'inherit'] });
const exited = once(demo, 'exit');
try {
  const { url, setupLink, error } = JSON.parse((await once(createInterface(demo.stdout), 'line'))[0]);
  if (error) throw new Error(error);
  const page = await browser.newPage({ baseURL: url, viewport: { width: 1400, height: 860 } });
  page.setDefaultTimeout(120_000);
  await makeAccount(page, setupLink);
  for (const [name, show] of Object.entries(PICTURES)) {
    await page.emulateMedia({ colorScheme: 'light' });
    await show(page);
    await page.getByRole('status', { name: 'Loading' }).first().waitFor({ state: 'detached' });
    await page.mouse.move(0, 0);
    await page.screenshot({ path: `docs/images/${name}.png`, animations: 'disabled' });
    console.log(`docs/images/${name}.png`);
  }
} finally {
  await browser.close();
  demo.kill();
  await exited;
}
