const MODULES = {
  agent: () => import('./commands/agent'),
  agentTokens: () => import('./commands/agent-tokens'),
  accounting: () => import('./commands/accounting'),
  analyse: () => import('./commands/analyse'),
  backup: () => import('./commands/backup'),
  classad: () => import('./commands/classad'),
  compare: () => import('./commands/compare'),
  config: () => import('./commands/config'),
  control: () => import('./commands/control'),
  demo: () => import('./commands/demo'),
  doctor: () => import('./commands/doctor'),
  fetch: () => import('./commands/fetch'),
  history: () => import('./commands/history'),
  list: () => import('./commands/list'),
  login: () => import('./commands/login'),
  logs: () => import('./commands/logs'),
  match: () => import('./commands/match'),
  notices: () => import('./commands/notices'),
  optimise: () => import('./commands/optimise'),
  observe: () => import('./commands/observe'),
  plan: () => import('./commands/plan'),
  simulate: () => import('./commands/simulate'),
  resource: () => import('./commands/resource'),
  schema: () => import('./commands/schema'),
  serve: () => import('./commands/serve'),
  status: () => import('./commands/status'),
  submit: () => import('./commands/submit'),
  telescope: () => import('./commands/telescope'),
  template: () => import('./commands/template'),
  token: () => import('./commands/token'),
  translate: () => import('./commands/translate'),
  user: () => import('./commands/user'),
  wait: () => import('./commands/wait'),
  why: () => import('./commands/why'),
};

type Modules = { [Name in keyof typeof MODULES]: Awaited<ReturnType<(typeof MODULES)[Name]>> };
type Action = (...parameters: unknown[]) => Promise<void>;

/** Loads the module when the command is called, and hands its export the arguments, then the options. */
export function run<Module extends keyof Modules>(module: Module, name: keyof Modules[Module]): Action {
  return async (...parameters) => {
    const exports = (await MODULES[module]()) as Record<typeof name, Action>;
    await exports[name](...parameters);
  };
}
