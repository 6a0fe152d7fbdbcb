import { z } from 'zod';
import * as field from './fields';

/** An admin's own directive: one line, without its prefix. */
const directive = field.matching(/^[^\r\n]*[^\r\n\\]$/, 'a single line');

const hardwareDetails = field.fields({
  count: field.wholeNumber(1, 1_000_000),
  /** Asks the scheduler for it, with {count} standing for the job's number. */
  directive: directive.optional(),
});

const hardware = z.preprocess(
  (input: field.Scalar | z.input<typeof hardwareDetails>) => (typeof input === 'object' ? input : { count: input }),
  hardwareDetails,
);

/** How one site differs from another of its kind. What the registry leaves out is discovered where it can be. */
export const siteSettings = field.fields({
  /** Grid Engine: h_vmem, mem_free... PBS: mem, vmem... */
  memoryAttribute: field.word.optional(),
  memoryPer: field.oneOf(['slot', 'job']).optional(),
  gpuAttribute: field.word.optional(),
  gpuPer: field.oneOf(['slot', 'job']).optional(),
  /** Without one, `disk` is checked against the free space in the work directory. */
  diskAttribute: field.word.optional(),
  /** Grid Engine's, for one node and for several. */
  parallelEnvironment: field.word.optional(),
  mpiEnvironment: field.word.optional(),
  /** Shell words that start the ranks, with {ranks} standing for their number. */
  mpiLauncher: directive.optional(),
  /** HTCondor: whether the nodes see the work directory. */
  sharedFilesystem: field.flag.optional(),
  directives: field.listOf(directive).optional(),
  hardware: field.mappingOf(/^[a-z][\w.-]*$/, 'a lower-case name', hardware).optional(),
  maxArraySize: field.wholeNumber(1, 10_000_000).optional(),
  /** The most jobs that one login may have at the site, pending or running. */
  maxJobs: field.wholeNumber(1, 10_000_000).optional(),
});

export type SiteSettings = z.output<typeof siteSettings>;
