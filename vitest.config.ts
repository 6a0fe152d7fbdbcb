import { defineConfig } from 'vitest/config';

export default defineConfig({
  resolve: { alias: { '@': import.meta.dirname } },
  test: {
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['{server,components}/**/*.test.{ts,tsx}'],
          setupFiles: ['e2e/support/seed.ts'],
          testTimeout: 30_000,
        },
      },
      // The built product on this machine alone.
      {
        extends: true,
        test: { name: 'product', include: ['e2e/product/**/*.test.ts'], testTimeout: 120_000, hookTimeout: 120_000 },
      },
      // Real schedulers, sshd and PostgreSQL, as e2e/testbed starts them. Needs root.
      {
        extends: true,
        test: {
          name: 'real',
          include: ['e2e/real/**/*.test.ts'],
          testTimeout: 300_000,
          hookTimeout: 300_000,
          fileParallelism: false,
        },
      },
    ],
  },
});
