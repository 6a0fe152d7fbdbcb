import { build } from 'esbuild';
import { expect, test } from 'vitest';

test('submit loads only two libraries before it sends a job file, since loading is most of its time', async () => {
  const entryPoints = ['server/cli/main.ts', 'server/cli/commands/submit.ts'];
  const options = { bundle: true, platform: 'node', format: 'esm', packages: 'external', outdir: 'dist' } as const;
  const { metafile } = await build({ ...options, entryPoints, write: false, metafile: true });
  const loaded = new Set(entryPoints);
  for (const file of loaded) {
    for (const { path, kind } of metafile.inputs[file]?.imports ?? []) if (kind !== 'dynamic-import') loaded.add(path);
  }
  const libraries = [...loaded].filter((path) => !metafile.inputs[path] && !/^(node:|\.)/.test(path));
  expect(libraries.sort()).toEqual(['commander', 'yaml']);
});
