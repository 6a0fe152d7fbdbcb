/** Input past these is refused. docs/limits.md lists them for users. */
export const LIMITS = {
  documentBytes: 1024 * 1024,
  arrayJobs: 100_000,
  /** Of one variable. */
  sweepValues: 10_000,
  /** For each user. */
  templates: 500,
  templateParameters: 50,
  workflowBytes: 32 * 1024 * 1024,
  /** A WfFormat file, unpacked. */
  recordedWorkflowBytes: 256 * 1024 * 1024,
  workflowTasks: 100_000,
  workflowJobs: 200_000,
  workflowEdges: 1_000_000,
  /** The defaults, once for each task. */
  workflowDefaultBytes: 128 * 1024 * 1024,
  workflowInputs: 500_000,
  comparedTasks: 5000,
  /** What one task may receive from those that it comes after. */
  receivedFiles: 100_000,
  /** A trace, unpacked. */
  traceBytes: 500 * 1024 * 1024,
  traceJobs: 5_000_000,
  /** Any time in a trace. One past it is most likely in milliseconds. */
  traceSeconds: 10_000_000_000,
  simulationSeeds: 20,
  /** Of a simulation on the server. */
  simulationJobs: 1_000_000,
  simulationBytes: 2 * 1024 * 1024 * 1024,
  simulationSeconds: 3600,
  /** For each user. */
  unfinishedSimulations: 3,
  keptSimulations: 50,
  /** Of one instance for `observe plan`. */
  plannedTelescopes: 100,
  plannedRequests: 20_000,
  plannedSlots: 100_000,
  /** Requests times telescopes times slots. */
  plannedStarts: 500_000_000,
  arrayIndex: 2 ** 31 - 1,
  inputFiles: 10_000,
  snapshotMachines: 50,
  listItems: 1_000,
  nameLength: 200,
  textLength: 100_000,
  /** Linux passes no argument or variable of over 128 KiB to a program, its name included. */
  argumentBytes: 130_000,
  expressionLength: 10_000,
  cpus: 1_000_000,
  retries: 100,
  /** Of one visit. */
  frames: 2000,
  visits: 1000,
  sizeBytes: 2 ** 50,
  timeSeconds: 366 * 86_400,
} as const;
