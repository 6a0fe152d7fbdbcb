import { execSync } from 'node:child_process';
import { chromium, type Page } from '@playwright/test';
import type { TestServer } from '../e2e/support/server';

/** Chromium without a GPU, as the server's admin. */
export async function openBrowser({ token }: TestServer): Promise<AsyncDisposable & { page: Page }> {
  const executablePath = process.env.CHROMIUM || execSync('command -v chromium', { encoding: 'utf8' }).trim();
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu'] });
  const extraHTTPHeaders = { authorization: `Bearer ${token}` };
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, extraHTTPHeaders });
  return { page, [Symbol.asyncDispose]: () => browser.close() };
}
