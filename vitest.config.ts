import { execSync } from 'node:child_process';
import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config';

const SEED = 'e2e/support/seed.ts';
const CLEAN_UP = 'e2e/support/clean-up.ts';
const WITHOUT_SCHEDULERS = 'e2e/real/{agent-policy,agent-sandbox,failover,full-disk}.test.ts';

function project(name: string, seconds: number, test: TestProjectInlineConfiguration['test']) {
  const timeout = seconds * 1000;
  const patience = { testTimeout: timeout, hookTimeout: timeout, expect: { poll: { timeout: timeout / 2 } } };
  // Tests with real processes depend on leases and time-outs, which a stalled CI machine can trip. A retry is printed.
  const retry = process.env.CI && seconds > 60 ? 1 : 0;
  return { extends: true as const, test: { name, retry, ...patience, ...test } };
}

const postgresUrl = execSync('eval "$(e2e/testbed/postgres env)"; printf %s "$TEST_DATABASE_URL"').toString();

export default defineConfig({
  resolve: { alias: { '@': import.meta.dirname } },
  test: {
    maxWorkers: '100%',
    maxConcurrency: 12,
    projects: [
      project('unit', 60, {
        include: ['{server,components,e2e/faults,e2e/fuzz}/**/*.test.{ts,tsx}'],
        setupFiles: [SEED],
      }),
      // The built product on this machine alone.
      project('product', 120, { include: ['e2e/product/**/*.test.ts'], setupFiles: [CLEAN_UP] }),
      // The rest need what e2e/testbed starts, and root. Tests that share the schedulers take turns.
      project('real', 300, {
        include: ['e2e/real/**/*.test.ts'],
        exclude: [WITHOUT_SCHEDULERS],
        setupFiles: [SEED, CLEAN_UP],
        fileParallelism: false,
      }),
      project('apart', 300, { include: [WITHOUT_SCHEDULERS], setupFiles: [SEED, CLEAN_UP] }),
      project('postgres', 60, {
        include: ['server/{store,engine}/**/*.test.ts'],
        setupFiles: [SEED],
        env: { TEST_DATABASE_URL: postgresUrl },
      }),
    ],
  },
});
