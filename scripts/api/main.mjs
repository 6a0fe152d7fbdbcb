// Writes the OpenAPI document and the client, both from the router. Run with tsx.
import fs from 'node:fs';
import { build } from 'esbuild';
import { compile } from 'json-schema-to-typescript';
import { API } from 'typescript/sync';
import { openApiDocument } from '../../server/api/rest/openapi.ts';
import { procedureRoutes } from '../../server/api/rest/routes.ts';
import { readTypes } from './types.mjs';

const routes = procedureRoutes();
const types = JSON.parse(JSON.stringify(readTypes([...new Set(routes.map(({ name }) => name))])));

/** The types that the client calls with, which need no library. */
function declarations({ procedures, schemas }) {
  const entries = Object.entries(procedures).map(([name, { input, output }]) => {
    const properties = { ...(input && { input }), ...(output && { output }) };
    return [name, { type: 'object', properties, required: Object.keys(properties) }];
  });
  const root = { type: 'object', properties: Object.fromEntries(entries), required: Object.keys(procedures) };
  const options = { additionalProperties: false, bannerComment: '// Generated from the router.', format: false };
  // A description beside a reference would make a copy of the type.
  const text = JSON.stringify({ ...root, components: { schemas } }, (_, value) =>
    value?.$ref ? { $ref: value.$ref } : value,
  );
  return compile(JSON.parse(text), 'Procedures', options);
}

function write(path, text) {
  fs.mkdirSync(path.replace(/\/[^/]+$/, ''), { recursive: true });
  fs.writeFileSync(path, text);
}

write('server/api/generated/openapi.json', JSON.stringify(openApiDocument(routes, types)));

const procedures = await declarations(types);
write('client/generated/procedures.d.ts', procedures);
write('dist/client/generated/procedures.d.ts', procedures);
await build({ entryPoints: ['client/index.ts'], outdir: 'dist/client', format: 'esm', target: 'es2022' });
const compiler = new API({ cwd: process.cwd() });
write('dist/client/index.d.ts', compiler.transpileDeclaration(fs.readFileSync('client/index.ts', 'utf8')).outputText);
compiler.close();
