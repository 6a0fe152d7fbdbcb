import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startAgent } from '../support/agent';
import { scratch, startServer } from '../support/server';

const TEMPLATE = `name: greet
parameters:
  WHO:
  TIMES: {type: integer, default: 1}
job:
  script: printf '%s|%s|%s\\n' "$(cat greeting.txt)" "$WHO" "$TIMES"
  inputs: [greeting.txt]
`;
const HOSTILE = `$(echo ran) \`echo ran\` '; echo ran; ' ;; esac * \\`;

test('a shared template runs for another user, with its files, as a sweep whose values stay data', async () => {
  const server = await startServer();
  onTestFinished(async () => void (await server.stop()));
  const file = join(scratch({ 'greet.yaml': TEMPLATE, 'greeting.txt': 'hello' }), 'greet.yaml');
  const [guest, saved] = await Promise.all([server.addUser('Guest'), server.cli(['template', 'save', file])]);
  expect(saved.stdout).toBe('Saved greet as template 1.\n');
  await expect(guest.api.templates.get.query({ template: 1 })).rejects.toThrow('There is no template 1.');
  expect((await server.cli(['template', 'save', file, '--share'])).stdout).toBe('Replaced greet as template 1.\n');

  const { templates } = guest.api;
  const values = { WHO: 'a' };
  await expect(templates.submit.mutate({ template: 'greet', values })).rejects.toThrow('its id is 1');
  await expect(templates.submit.mutate({ template: 1, values, version: 1 })).rejects.toThrow('has changed');
  const copy = await templates.get.query({ template: 1 });
  const own = { name: 'copy', job: { script: 'true' } };
  await expect(templates.save.mutate({ file: own, replaces: 1 })).rejects.toThrow('Save a copy');
  await expect(templates.remove.mutate({ template: 1 })).rejects.toThrow('belongs to');
  const guessed = [{ ...copy.inputs[0]!, hash: '0'.repeat(64) }];
  await expect(templates.save.mutate({ file: own, inputs: guessed })).rejects.toThrow('has not been uploaded');

  const agent = await startAgent({ by: guest, url: server.url });
  onTestFinished(async () => void (await agent.stop()));
  const refused = await guest.cli(['template', 'submit', '1', '--sweep', 'TIMES=1,x']);
  expect([refused.status, refused.stderr]).toEqual([
    2,
    '--set WHO: is required\n--sweep TIMES: "x" is not a whole number\n',
  ]);
  const sweep = ['--sweep', `WHO=${JSON.stringify(HOSTILE)}, b`, '--sweep', 'TIMES=1..2'];
  expect((await guest.cli(['template', 'submit', '1', ...sweep, '--wait'])).status).toBe(0);
  expect((await guest.cli(['logs', '1'])).stdout).toBe(
    `hello|${HOSTILE}|1\nhello|${HOSTILE}|2\nhello|b|1\nhello|b|2\n`,
  );

  await server.api.templates.submit.mutate({ template: 'greet', values: { WHO: HOSTILE } });
  await server.cli(['wait', '2']);
  expect((await server.cli(['logs', '2'])).stdout).toBe(`hello|${HOSTILE}|1\n`);
});
