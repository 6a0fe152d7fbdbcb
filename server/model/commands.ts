import type { Overrides } from './job';

/** What the web process asks of the engine. It is stored first, so none is lost while the engine is away. */
export type Command =
  | { kind: 'admit'; submission: number }
  /** `jobs` are ids of jobs, not of arrays. `by` is a user's name. Jobs in a state that does not allow it are skipped. */
  | { kind: 'cancel' | 'hold' | 'release'; jobs: string[]; by: string }
  /** For jobs that run. */
  | { kind: 'suspend' | 'resume' | 'migrate'; jobs: string[]; by: string }
  | { kind: 'retry'; jobs: string[]; by: string; overrides?: Overrides; isCorrected?: boolean }
  /** For jobs that wait in the broker. */
  | { kind: 'alter'; jobs: string[]; by: string; overrides: Overrides }
  | { kind: 'top'; jobs: string[]; by: string; ofAll: boolean }
  /** The configuration, resources, logins, grants or users have changed. `reconnect` lets a login that was refused try once more. */
  | { kind: 'registry'; reconnect?: number }
  /** An operator gives up on the attempts at a silent resource. */
  | { kind: 'abandon'; resource: number; by: string };
