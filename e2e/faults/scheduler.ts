import type { ResourceKind } from '../../server/model/kinds';
import type { Reply } from '../../server/translators/translator';
import type { Cluster, Ending } from './cluster';

/** A program on a login node, known by a pattern in the shell text that calls it. */
export interface Program {
  name: string;
  pattern: RegExp;
  /** A query changes nothing. A submission must not be repeated. */
  kind: 'query' | 'control' | 'submit';
  /** Text stands for the standard output of a success. */
  run(cluster: Cluster, script: string): string | Partial<Reply>;
}

/** How one system behaves, and what its commands print. */
export interface Scheduler {
  kind: ResourceKind;
  /** Whether nodes see the work directory. */
  sharesFiles: boolean;
  /** Whether a job gets SIGTERM before SIGKILL, so that its wrapper leaves a mark. */
  warns: boolean;
  mishaps: Ending[];
  /** After these a job stays in the queue until it is cancelled. */
  lingering: Ending[];
  /** From a job's end until it leaves the listing, and until it is in the history. */
  listedSeconds: number;
  historySeconds: number;
  programs: Program[];
}

export const tokenIn = (script: string): string => /runs\/(\w+)/.exec(script)?.[1] as string;
export const table = (rows: string[]): string => rows.map((row) => `${row}\n`).join('');
