import type { inferRouterInputs, inferRouterOutputs } from '@trpc/server';
import { accounts } from './routers/accounts';
import { agents } from './routers/agents';
import { accounting, charts } from './routers/charts';
import { audit, config } from './routers/config';
import { events } from './routers/events';
import { expressions } from './routers/expressions';
import { jobControl } from './routers/job-control';
import { jobOrdering } from './routers/job-ordering';
import { jobQueue } from './routers/job-queue';
import { jobRecords } from './routers/job-records';
import { jobSubmission, uploads } from './routers/job-submission';
import { logins } from './routers/logins';
import { machines } from './routers/machines';
import { nodes } from './routers/nodes';
import { notices } from './routers/notices';
import { pilots } from './routers/pilots';
import { resources } from './routers/resources';
import { simulations } from './routers/simulations';
import { observations, telescopes } from './routers/telescopes';
import { templates } from './routers/templates';
import { tokens } from './routers/tokens';
import { users } from './routers/users';
import { workflows } from './routers/workflows';
import { router } from './trpc';

export const appRouter = router({
  jobs: { ...jobSubmission, ...jobQueue, ...jobRecords, ...jobControl, ...jobOrdering },
  workflows,
  templates,
  uploads,
  events,
  notices,
  charts,
  accounting,
  simulations,
  resources,
  expressions,
  nodes,
  pilots,
  telescopes,
  observations,
  machines,
  logins,
  agents,
  accounts,
  users,
  tokens,
  config,
  audit,
});

export type AppRouter = typeof appRouter;
export type RouterInputs = inferRouterInputs<AppRouter>;
export type RouterOutputs = inferRouterOutputs<AppRouter>;
