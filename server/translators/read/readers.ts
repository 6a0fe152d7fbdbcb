import type { BatchKind } from '../../model/kinds';
import { condorReader } from '../condor/read';
import { pbsReader } from '../pbs/read';
import { sgeReader } from '../sge/read';
import { slurmReader } from '../slurm/read';
import { torqueReader } from '../torque/read';
import type { Reader } from './reader';

/** Where a file suits several equally, the first has it. */
export const READERS: Record<BatchKind, Reader> = {
  slurm: slurmReader,
  torque: torqueReader,
  pbs: pbsReader,
  sge: sgeReader,
  condor: condorReader,
};
