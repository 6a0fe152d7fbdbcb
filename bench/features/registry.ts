// Resources, templates, users and the rules of sharing. What these add stays, so they come late.
import { pick } from '../../server/broker/planning/random';
import { below, saved, times, word } from './inputs';
import type { Feature, Stage, Uses } from './stage';

export const USUAL_USERS = 5;

const withResources = (name: string, uses: (stage: Stage) => Uses): Feature => ({
  name: `${name}, with # resources`,
  usual: 5,
  async prepare(stage, size) {
    const { random } = stage;
    for (let { length } = await stage.call('resources.list', {}); length < size; length++) {
      const offered = { cpus: pick([4, 16, 64], random), attributes: { Mips: below(9000, random) } };
      await stage.call('resources.add', { file: { name: word(random), kind: 'local', ...offered } });
    }
    return uses(stage);
  },
});

export const REGISTRY: Feature[] = [
  withResources('The registry', (stage) => ({
    page: () => stage.open('/registry', 'main a[href="/registry/local"]'),
    cli: () => stage.cli(['resource', 'list']),
    api: () => stage.call('resources.list', {}),
  })),
  withResources('One resource', (stage) => ({
    page: () => stage.open('/registry/local', 'main table'),
    cli: () => stage.cli(['resource', 'show', 'local']),
    api: () => stage.call('resources.get', { name: 'local' }),
  })),
  withResources("A job's ranking", (stage) => ({
    async page(start) {
      await stage.openForm('/submit');
      start();
      await stage.fill('Script', 'true');
      await stage.shows('[aria-label=Ranking] li');
    },
    api: () => stage.call('jobs.preview', { job: { script: word(stage.random) }, scripts: true }),
  })),
  withResources('Try an expression', (stage) => ({
    async page(start) {
      await stage.open('/expressions', '[aria-label=Matches] table');
      start();
      await stage.fill('Requirements', `Mips > ${below(9000, stage.random)}`);
      await stage.shows('[aria-label=Matches] th', 'Mips');
    },
    api: () => stage.call('expressions.match', { job: { requirements: `Mips > ${below(9000, stage.random)}` } }),
  })),
  {
    name: 'List # templates',
    usual: 20,
    async prepare(stage, size) {
      for (const name of times(size, () => word(stage.random))) {
        await stage.call('templates.save', { file: { name, parameters: { N: '1' }, job: { script: name } } });
      }
      return {
        page: () => stage.open('/templates', 'main li h2'),
        cli: () => stage.cli(['template', 'list']),
        api: () => stage.call('templates.list', undefined),
      };
    },
  },
  {
    name: 'List # users',
    usual: USUAL_USERS,
    prepare: (stage) => ({
      page: () => stage.open('/users', 'main td', 'user0'),
      cli: () => stage.cli(['user', 'list']),
      api: () => stage.call('users.list', undefined),
    }),
  },
  {
    name: 'Import # projects, each with a limit',
    usual: 20,
    prepare(stage, size) {
      const rules = () => ({
        projects: times(size, (at) => ({ name: `p${at}`, tickets: 1 + below(100, stage.random) })),
        limits: times(size, (at) => ({ name: `l${at}`, projects: [`p${at}`], cpus: 1 + below(500, stage.random) })),
      });
      return {
        cli: () => stage.cli(['config', 'import', saved('sharing.yaml', rules())]),
        api: () => stage.call('config.import', { config: rules() }),
      };
    },
  },
  {
    name: 'See # projects, each with a limit',
    usual: 20,
    prepare: (stage) => ({
      page: () => stage.open('/sharing', 'main td', 'p0'),
      cli: () => stage.cli(['config', 'export']),
      api: () => stage.call('config.export', undefined),
    }),
  },
];
