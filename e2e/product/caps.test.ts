import { existsSync, readdirSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { openScratch, startAgent, stopAgents } from '../support/agent';
import { logOf, outputsOf, run } from '../support/jobs';
import { startServer } from '../support/server';

test('what does not come back stays at its resource, be that an agent or not', async () => {
  const server = await startServer({ env: { GRIDBROKER_MAX_LOG: '64K', GRIDBROKER_MAX_OUTPUTS: '1M' } });
  onTestFinished(stopAgents);
  const agent = await startAgent({ by: server, url: server.url });
  await server.api.resources.add.mutate({ file: { name: 'here', kind: 'local', workdir: `${openScratch()}/work` } });
  const placeIn = (reason: string | null): string => /in (\/\S+) at/.exec(reason ?? '')![1]!;

  const check = async (resource: string): Promise<void> => {
    const script = 'echo said; head -c 700k /dev/zero | tee a >b';
    const large = await run(server, { resource, script, outputs: ['a', 'b'] });
    expect(large).toMatchObject({ cause: 'missingOutput', reason: expect.stringContaining('cap of 1 MiB') });
    expect([await logOf(server, large.id), Object.keys(await outputsOf(server, large.id)).length]).toEqual([
      'said\n',
      1,
    ]);

    const chatty = await run(server, { resource, script: 'seq 100000; echo fine >out', outputs: 'out' });
    expect([chatty.state, await outputsOf(server, chatty.id)]).toEqual(['succeeded', { out: 'fine\n' }]);
    const log = await logOf(server, chatty.id);
    expect(log).toMatch(/^1\n2\n.*passed 64 KiB.*\n100000\n$/s);
    expect(log.length).toBeLessThan(66_000);

    const untidy = await run(server, { resource, script: 'touch out other', outputs: 'out' });
    expect(untidy.reason).toContain('It left "other" beside its outputs, kept for 7 days');
    await expect.poll(() => readdirSync(placeIn(untidy.reason))).toEqual(['other']);
    expect(readdirSync(placeIn(large.reason))).toEqual(['a', 'b']);
    expect(existsSync(`${placeIn(chatty.reason)}/stdout`)).toBe(true);
  };
  await Promise.all(['here', agent.name].map(check));
});
