/** A program that becomes `sh`, reading standard input, under the login's account. */
export interface ShellCommand {
  argv: [string, ...string[]];
  env: Environment;
  cwd: string;
}

export type Environment = Record<string, string | undefined>;

/** The way to a login's account. */
export interface Route {
  /** Connects if need be. Throws a LoginError while the login waits for a person. */
  command(): Promise<ShellCommand>;
  /** Forgets the last failure, so that the next command tries again. */
  reset(): void;
  signIn(ask: (prompt: string) => Promise<string>): Promise<void>;
  close(): Promise<void>;
}

/** The server's variables whose names are allowed. The rest may hold its secrets. */
export function inherited(allowed: RegExp): Environment {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => allowed.test(name)));
}
