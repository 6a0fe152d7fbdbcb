import type { Orders, Statement } from '../model/agent';
import type { Explanation } from '../model/explanation';
import type { ExpressionTrial } from '../model/expression-trial';
import type { JobSpec, StoredFile } from '../model/job';
import type { FleetView } from '../model/pilots';
import type { HostKey, SignInStep, TestStep } from '../model/resource';
import type { Standing } from '../model/sharing-views';
import type { LogStream } from '../model/states';
import type { NightsView, TelescopeView } from '../model/telescope-views';
import type { Viewer } from '../model/views';
import type { WorkflowPlan, WorkflowSpec } from '../model/workflow';

/** What the engine answers on its private endpoint. It trusts its caller: the web process authorises. */
export interface EngineService {
  /** Carries out the stored commands, and resolves once their effects are committed. */
  wake(): Promise<void>;
  /** Resolves with the engine's version once it differs from `after`, or after 25 s. Every commit changes it. */
  changes(input: { after: number }): Promise<number>;
  /** In Prometheus's text format. */
  metrics(): Promise<string>;
  /** Undefined for a job that has ended. */
  explain(input: { job: string }): Promise<Explanation | undefined>;
  /** Of those that are queued. */
  standings(input: { jobs: string[] }): Promise<Standing[]>;
  preview(input: { user: string; spec: JobSpec; scripts: boolean }): Promise<Explanation>;
  /** For each job, why no registered resource could ever run it. */
  objections(input: { jobs: { user: string; spec: JobSpec }[] }): Promise<(string | null)[]>;
  /** A plan by each algorithm. */
  comparePlans(input: { user: string; workflow: WorkflowSpec }): Promise<WorkflowPlan[]>;
  tryExpressions(input: { user: Viewer; spec: JobSpec }): Promise<ExpressionTrial>;
  pilots(input: { resource: string }): Promise<FleetView[]>;
  telescopes(input: { user: string }): Promise<TelescopeView[]>;
  nights(): Promise<NightsView>;
  clearAlarm(input: { name: string }): Promise<void>;
  /** From the resource, for an attempt that has not ended; undefined once it has. A negative offset counts from the end. */
  readLog(input: {
    attempt: string;
    stream: LogStream;
    offset: number;
    length: number;
  }): Promise<{ base64: string; size: number } | undefined>;
  /** Resolves once the login's first or next survey has succeeded or failed, and is stored. */
  survey(input: { login: number }): Promise<void>;
  /** Takes an agent's statement. The reply may wait for news, and comes once all in both is committed. */
  syncAgent(input: { login: number; statement: Statement }): Promise<Orders>;
  /** Undefined unless the attempt is live at this agent. */
  agentInputs(input: { login: number; attempt: string }): Promise<StoredFile[] | undefined>;
  agentIsWorking(input: { login: number }): Promise<boolean>;
  /** Runs a tiny real job. */
  testLogin(input: { login: number }): Promise<TestStep[]>;
  /** Starts a sign-in, or with `answer` replies to its last prompt. */
  signIn(input: { login: number; answer?: string }): Promise<SignInStep>;
  /** The public half of the login's own key, which is made at the first call. */
  publicKey(input: { login: number }): Promise<string>;
  /** What the resource's host presents now, for an admin to confirm. */
  scanHostKeys(input: { resource: number }): Promise<HostKey[]>;
}
