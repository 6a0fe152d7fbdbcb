// Workstations, each with a real agent on this machine.
import assert from 'node:assert/strict';
import pLimit from 'p-limit';
import { startAgent, stopAgents, TestAgent } from '../../e2e/support/agent';
import { MACHINES_ON_A_PAGE } from '../../server/model/machines';
import { times, word } from './inputs';
import { eachAfter, type Feature, type Stage, type Uses } from './stage';

const JOIN_TOKEN = /gbj_\S+/;
const STARTS_AT_ONCE = 2;

/** A transient agent leaves the registry as it stops. */
const optionsOf = ({ server }: Stage) => ({ by: server, url: server.url, args: ['--transient'] });

const withAgents = (name: string, uses: (stage: Stage, size: number) => Uses): Feature => ({
  name,
  usual: 3,
  async prepare(stage, size) {
    stage.defer(stopAgents);
    const names = times(size, () => `desk-${word(stage.random)}`);
    await pLimit(STARTS_AT_ONCE).map(names, (name) => startAgent({ ...optionsOf(stage), terms: { name } }));
    return uses(stage, size);
  },
});

export const AGENTS: Feature[] = [
  withAgents('List the machines of # agents', (stage, size) => ({
    page: () =>
      stage.open('/registry', `[aria-label=Machines] tr:nth-child(${Math.min(size, MACHINES_ON_A_PAGE)})`, 'desk-'),
    cli: () => stage.prints(['resource', 'list'], 'desk-', size),
    api: async () => assert.equal((await stage.call('machines.list', {})).total, size),
  })),
  withAgents('Enrol an agent beside # others, from its token to its first ad', (stage) => {
    let agent: TestAgent | undefined;
    let name = '';
    async function dismiss(): Promise<void> {
      await agent?.stop();
      name = word(stage.random);
    }
    async function enrol(line: string): Promise<void> {
      agent = await new TestAgent(optionsOf(stage)).start(JOIN_TOKEN.exec(line)?.[0]);
      assert.equal(agent.name, name);
    }
    return eachAfter(dismiss, {
      async page(start) {
        await stage.open(`/registry?search=${name}`, 'main', 'No such machine');
        start();
        await stage.press('Offer a machine');
        await stage.fill('Name', name);
        await stage.press('Make the line');
        await enrol(await stage.reads('the join line', JOIN_TOKEN));
        await stage.shows('[aria-label=Machines] tr', 'Ready');
      },
      cli: async () => enrol(await stage.cli(['agent', 'token', '--name', name])),
      api: async () => enrol((await stage.call('agents.createToken', { name })).token),
    });
  }),
];
