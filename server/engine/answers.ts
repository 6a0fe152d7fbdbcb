import { once } from 'node:events';
import { publicKey, scanHostKeys } from '../sites/keys';
import { taskOf } from './attempts';
import type { Engine } from './engine';
import { explainJob, objection, preview } from './explanations';
import { tryExpressions } from './expression-trial';
import { engineMetrics } from './metrics';
import type { EngineService } from './service';
import { standingsOf } from './sharing';
import { signIn } from './sign-in';
import { testLogin } from './trial';
import { comparePlans } from './workflows/planner';

const POLL_MILLISECONDS = 25_000;

export function serviceOf(engine: Engine): EngineService {
  const { context, stations } = engine;
  const { telescopes } = stations;
  const figures = engineMetrics(engine);
  const committed = async <Result>(work: Promise<Result>): Promise<Result> => {
    const result = await work;
    await context.journal.flush();
    return result;
  };
  return {
    wake: () => engine.wake(),
    async changes({ after }) {
      if (engine.version === after) {
        await Promise.allSettled([once(engine, 'commit', { signal: AbortSignal.timeout(POLL_MILLISECONDS) })]);
      }
      return engine.version;
    },
    metrics: () => figures.metrics(),
    explain: ({ job }) => explainJob(engine, job),
    standings: async ({ jobs }) => standingsOf(context, stations.policy, jobs),
    preview: ({ user, spec, scripts }) => preview(engine, user, spec, { scripts }),
    objections: ({ jobs }) => Promise.all(jobs.map(({ user, spec }) => objection(engine, user, spec))),
    comparePlans: ({ user, workflow }) => comparePlans(context, stations, user, workflow),
    tryExpressions: async ({ user, spec }) => tryExpressions(context.broker, user, spec, Date.now()),
    pilots: async ({ resource }) => stations.pilots.view(resource),
    telescopes: async ({ user }) => telescopes.list(user),
    nights: async () => telescopes.nights(),
    clearAlarm: ({ name }) => committed(Promise.resolve(telescopes.network.named(name)?.clearAlarm())),
    async readLog({ attempt: id, stream, offset, length }) {
      const attempt = context.attempts.byId.get(id);
      if (!attempt) return committed(Promise.resolve(undefined));
      if (attempt.launch.spec.observe) return telescopes.logbook.read(attempt, stream, offset, length);
      if (attempt.startedAt === undefined) return { base64: '', size: 0 };
      const agent = stations.agents.byLogin.get(attempt.launch.loginId);
      if (agent) return agent.readLog(id, stream, offset, length);
      const connection = stations.connection(attempt.launch.loginId);
      const { bytes, size } = await connection.call((site) => site.readLog(taskOf(attempt), stream, offset, length));
      return { base64: bytes.toString('base64'), size };
    },
    survey: ({ login }) => committed((telescopes.network.byLogin.get(login) ?? stations.contact(login)).refresh()),
    syncAgent: ({ login, statement }) => stations.agents.station(login).sync(statement),
    agentInputs: async ({ login, attempt }) => stations.agents.station(login).attempts.get(attempt)?.launch.inputs,
    agentIsWorking: async ({ login }) => stations.agents.station(login).attempts.size > 0,
    testLogin: ({ login }) => committed(testLogin(stations.connection(login), context, stations.pilots)),
    signIn: ({ login, answer }) => committed(signIn(stations.connection(login), answer)),
    publicKey: async ({ login }) => publicKey(context.dataDirectory, login),
    async scanHostKeys({ resource }) {
      const config = stations.resources.get(resource);
      if (!config) throw new Error('This resource has been removed.');
      return scanHostKeys(config);
    },
  };
}
