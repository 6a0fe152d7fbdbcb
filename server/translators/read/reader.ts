import type { DirectiveStyle } from './directives';
import type { Reading } from './reading';

/** How one system's files are recognised and read. */
export interface Reader {
  /** Absent for a system whose files are not shell scripts. */
  style?: DirectiveStyle;
  /** For a dialect that shares its style with another: whether these directives, one a line, are its own. */
  claims?(directives: string, script: string): boolean;
  /** They decide where a script has directives for several systems. */
  extensions: string[];
  /** Found in a script that was written for this system and no other. */
  signs?: RegExp;
  /** The programs that come with it, beside its launchers. */
  commands: string[];
  read(text: string, reading: Reading): void;
}
