// The frame of a job script, which is the same for PBS and Torque.

import type { JobSpec } from '../../model/job';
import { present } from '../../model/lists';
import type { SiteSettings } from '../../model/settings';
import { brokerOnlyNote } from '../directives';
import { plainName } from '../qsub';
import { script } from '../shell';
import { type Dialect, standaloneBody } from '../wrapper';

/** The wrapper keeps the logs itself. */
export const NO_OUTPUT: string[] = ['-j oe', '-o /dev/null'];

export const prefixed = (directives: string[]): string[] => directives.map((directive) => `#PBS ${directive}`);

export function standalone(spec: JobSpec, settings: SiteSettings, directives: string[], dialect: Dialect): string {
  return script(
    '#!/bin/bash',
    ...prefixed(present(spec.name && `-N ${plainName(spec.name, /^\W/)}`, ...directives, !spec.rerun && '-r n')),
    brokerOnlyNote(spec, settings),
    `cd "\${PBS_O_WORKDIR:-.}" || exit 1`,
    standaloneBody(spec, settings, dialect),
  );
}
