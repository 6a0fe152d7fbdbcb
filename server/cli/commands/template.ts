import { dirname, resolve } from 'node:path';
import { stringify } from 'yaml';
import { readDocument } from '../../model/document';
import type { Problem } from '../../model/errors';
import { templateFile, toTemplateFile } from '../../model/template';
import { api, patiently } from '../client';
import { readUserFile } from '../files';
import { type JsonOption, print, table } from '../output';
import { located } from '../problems';
import { type SubmitOptions, sendInputs, submitting } from './submit';

export async function list(options: JsonOption): Promise<void> {
  print(options, await api.templates.list.query(), (rows) =>
    table([
      ['ID', 'NAME', 'OWNER', 'SHARED', 'PARAMETERS', 'DESCRIPTION'],
      ...rows.map(({ id, name, owner, shared, parameters, description }) => [
        id,
        name,
        owner.name,
        shared ? 'yes' : 'no',
        parameters.map((parameter) => parameter.name).join() || undefined,
        description,
      ]),
    ]),
  );
}

export async function show(template: string, options: JsonOption): Promise<void> {
  const found = await api.templates.get.query({ template });
  // `print` would spoil a script's tabs. YAML escapes the characters that could steer a terminal.
  process.stdout.write(
    options.json ? `${JSON.stringify(found)}\n` : stringify(toTemplateFile(found), { lineWidth: 0 }),
  );
}

export async function save(file: string, options: JsonOption & { share?: boolean }): Promise<void> {
  const { written, value, locate } = readDocument(templateFile, await readUserFile(file), file);
  const names = [value.job.inputs ?? []].flat().map(String);
  const inputs = await located(
    (problem) => locate({ ...problem, path: `job.${problem.path}` }),
    () => (names.length ? sendInputs(names, dirname(resolve(file))) : []),
  );
  const [me, known] = await Promise.all([api.accounts.me.query(), api.templates.list.query()]);
  const replaces = known.find(({ name, owner }) => name === value.name && owner.id === me?.id)?.id;
  const saved = await located(locate, () =>
    api.templates.save.mutate({ file: written, inputs, shared: options.share, replaces }),
  );
  print(options, saved, ({ id, name }) => `${replaces ? 'Replaced' : 'Saved'} ${name} as template ${id}.`);
}

interface FillingFlags {
  set?: Record<string, string>;
  sweep?: Record<string, string>;
}

const asFlag = (problem: Problem): Problem => ({
  ...problem,
  path: problem.path
    .replace(/^values\./, '--set ')
    .replace(/^sweep(\.|$)/, '--sweep ')
    .trim(),
});

export function submit(template: string, options: SubmitOptions & FillingFlags): Promise<void> {
  const { set: values, sweep } = options;
  return submitting(options, (terms) =>
    located(asFlag, () => patiently(() => api.templates.submit.mutate({ template, values, sweep, ...terms }))),
  );
}

export async function share(template: string, options: JsonOption): Promise<void> {
  await api.templates.share.mutate({ template });
  print(options, { template, shared: true }, () => `Every user may now see and run ${template}.`);
}

export async function unshare(template: string, options: JsonOption): Promise<void> {
  await api.templates.share.mutate({ template, shared: false });
  print(options, { template, shared: false }, () => `Only its owner may now see and run ${template}.`);
}

export async function remove(template: string, options: JsonOption): Promise<void> {
  await api.templates.remove.mutate({ template });
  print(options, { template, removed: true }, () => `Removed ${template}.`);
}
