import type { BatchKind } from '../model/kinds';
import { condor } from './condor';
import { pbs } from './pbs';
import { checkingIds } from './reused-ids';
import { sge } from './sge';
import { slurm } from './slurm';
import { torque } from './torque';
import type { BatchTranslator } from './translator';

export const translators: Record<BatchKind, BatchTranslator> = {
  slurm,
  pbs: checkingIds(pbs),
  torque: checkingIds(torque),
  sge,
  condor,
};
