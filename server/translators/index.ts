import type { BatchKind } from '../model/kinds';
import { condor } from './condor';
import { pbs } from './pbs';
import { sge } from './sge';
import { slurm } from './slurm';
import { torque } from './torque';
import type { BatchTranslator } from './translator';

export const translators: Record<BatchKind, BatchTranslator> = { slurm, pbs, torque, sge, condor };
