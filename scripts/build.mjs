// Usage: build.mjs [client] [server] [api] [web]. Builds the parts whose sources have changed; by default all of them.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { globSync } from 'glob';
import { lock } from 'proper-lockfile';
import { run } from './run.mjs';

const ENTRIES = {
  cli: 'server/cli/main.ts',
  engine: 'server/engine/main.ts',
  heartbeat: 'server/engine/heartbeat.ts',
  simulator: 'server/cli/serve/simulator.ts',
  astronomer: 'server/engine/telescopes/worker.ts',
  milp: 'server/engine/milp/worker.ts',
  planner: 'server/engine/workflows/worker.ts',
};
const STATE = 'node_modules/.cache/gridbroker';

const parts = {
  client: {
    output: 'server/store/generated',
    sources: () => ['prisma/schema.prisma', 'scripts/generate.mjs', 'scripts/schemas.mjs'],
    make: () => run('node scripts/generate.mjs'),
  },
  server: {
    output: 'dist/cli.js',
    sources: () => importedBy(Object.values(ENTRIES)),
    make: buildServer,
  },
  api: {
    output: 'dist/client',
    // The types are read too, and they are in no bundle.
    sources: () =>
      globSync(['{server,client}/**/*.ts', 'scripts/api/*', 'package.json'], {
        ignore: ['**/*.test.ts', '**/generated/**', 'server/cli/**'],
      }),
    make: () => run('tsx scripts/api/main.mjs'),
  },
  web: {
    output: 'dist/web',
    sources: async () => [
      ...(await importedBy(globSync('app/**/*.{ts,tsx}', { ignore: '**/*.test.*' }))),
      ...globSync(['app/**', '{next,postcss}.config.mjs', 'tsconfig.json'], { nodir: true }),
    ],
    make: buildWeb,
  },
};

async function importedBy(entryPoints) {
  const options = { bundle: true, platform: 'node', format: 'esm', packages: 'external', loader: { '.css': 'empty' } };
  const { metafile } = await build({ ...options, entryPoints, outdir: STATE, write: false, metafile: true });
  return Object.keys(metafile.inputs);
}

/** Half of zod is translations of its messages. */
const englishOnlyZod = {
  name: 'english-only-zod',
  setup: (bundler) =>
    bundler.onLoad({ filter: /zod\/v4\/locales\/index\.js$/ }, () => ({
      contents: "export { default as en } from './en.js';",
    })),
};

async function buildServer() {
  const { outputFiles } = await build({
    // HiGHS looks for its WebAssembly beside the chunk that it is bundled in.
    entryPoints: { ...ENTRIES, 'chunks/highs': 'highs/runtime' },
    loader: { '.wasm': 'copy' },
    outdir: 'dist',
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    platform: 'node',
    format: 'esm',
    target: 'node20',
    external: ['libsql', 'pg-native'],
    // The same library as ES modules, which load faster and shed what is unused.
    alias: { yaml: './node_modules/yaml/browser/index.js' },
    // Compiling is most of a short command's time. Names stay, for stack traces.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    plugins: [englishOnlyZod],
    // Bundled CommonJS libraries call require.
    banner: { js: "import { createRequire as __cr } from 'node:module'; const require = __cr(import.meta.url);" },
    write: false,
  });
  // Chunks first and each file by rename, so that a command that starts meanwhile finds all that it imports.
  fs.mkdirSync('dist/chunks', { recursive: true });
  for (const file of outputFiles.toSorted((a, b) => b.path.length - a.path.length)) {
    fs.writeFileSync(`${file.path}.new`, file.contents);
    fs.renameSync(`${file.path}.new`, file.path);
  }
  for (const chunk of globSync('dist/chunks/*', { absolute: true })) {
    if (!outputFiles.some((file) => file.path === chunk)) fs.rmSync(chunk);
  }
}

async function buildWeb() {
  await run('next build');
  const remove = (directory) => fs.promises.rm(directory, { recursive: true, force: true });
  await Promise.all([remove('dist/web.new'), remove('dist/web.old')]);
  // Only these, since Next's tracing may sweep in any file of the checkout. npm pack would drop symbolic links.
  for (const name of ['.next', 'node_modules']) {
    await fs.promises.cp(`.next/standalone/${name}`, `dist/web.new/${name}`, { recursive: true, dereference: true });
  }
  await fs.promises.cp('.next/static', 'dist/web.new/.next/static', { recursive: true });
  if (fs.existsSync('dist/web')) fs.renameSync('dist/web', 'dist/web.old');
  fs.renameSync('dist/web.new', 'dist/web');
  await remove('dist/web.old');
}

function fingerprint(files) {
  const hash = createHash('sha256');
  for (const file of files.toSorted()) hash.update(`${file}\0`).update(fs.readFileSync(file));
  return hash.digest('hex');
}

async function refresh(name) {
  const { output, sources, make } = parts[name];
  const stamp = `${STATE}/${name}`;
  const release = await lock(stamp, {
    realpath: false,
    stale: 30_000,
    retries: { retries: 7200, factor: 1, minTimeout: 250 },
  });
  try {
    const current = fingerprint([...(await sources()), 'package-lock.json', 'scripts/build.mjs']);
    if (fs.existsSync(output) && fs.existsSync(stamp) && fs.readFileSync(stamp, 'utf8') === current) return;
    console.error(`Building ${output}`);
    fs.rmSync(stamp, { force: true });
    await make();
    fs.writeFileSync(stamp, current);
  } finally {
    await release();
  }
}

process.chdir(path.join(import.meta.dirname, '..'));
fs.mkdirSync(STATE, { recursive: true });
const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts);
try {
  for (const name of new Set(['client', ...wanted.flatMap((part) => (part === 'web' ? ['api', part] : part))])) {
    if (!parts[name]) throw new Error(`there is no part "${name}": choose from ${Object.keys(parts).join(', ')}`);
    await refresh(name);
  }
} catch (error) {
  console.error(`The build failed: ${error.message}`);
  process.exitCode = 1;
}
