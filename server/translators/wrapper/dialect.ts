/** How a system looks from inside a job. Every value is shell text. */
export interface Dialect {
  /** A word that expands to the job's index in a native array. In a launch that is its slot, counted from 1. */
  index: string;
  /** Starts the ranks unless the site's settings say otherwise. {ranks} stands for their number. */
  mpiLauncher: string;
  /** For a job on several nodes: prints lines of a host name and its cpus. Lines for the same host add up. */
  hosts?: string;
  /** The job starts in a directory of its own that holds the launch's files and inputs, and the system keeps its logs. */
  sandbox?: boolean;
  /**
   * Adds all the job's processes to `gb_pids`. The default follows the command's children. This is for jobs on the
   * machine itself, whose prologue puts the wrapper's pid in `claim/owner`: it is told of orders, and need not poll.
   */
  findProcesses?: string;
  /** Succeeds when the processes in `gb_pids` use too much memory. Tried every second. */
  overMemory?: string;
  /** Takes the claim, or fails. The default makes the directory `claim`. */
  claim?: string;
  /** Writes the time and `$2` to the file `$1`. The default is safe on any shell and file system. */
  mark?: string;
  /** Words that run a script, named after them, in place of the present subshell. The default starts a new shell. */
  run?: string;
  /** Runs in the task's directory once the claim is won. */
  prologue?: string;
  /** Runs there after the command, before the exit mark. */
  epilogue?: string;
}
