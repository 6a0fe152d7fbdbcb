import { spawnSync } from 'node:child_process';
import { defineConfig } from '@playwright/test';

const onPath = spawnSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).stdout.trim();

// Each test starts a server of its own: see e2e/browser/fixtures.ts.
export default defineConfig({
  testDir: 'e2e/browser',
  workers: 1,
  forbidOnly: true,
  retries: process.env.CI ? 1 : 0,
  timeout: 240_000,
  expect: { timeout: 60_000 },
  reporter: 'list',
  use: {
    viewport: { width: 1400, height: 900 },
    actionTimeout: 60_000,
    screenshot: 'only-on-failure',
    launchOptions: {
      // Without either, Playwright's own.
      executablePath: process.env.CHROMIUM || onPath || undefined,
      args: ['--disable-gpu'],
    },
  },
});
