// A machine as the broker knows it: a login with one partition and one node.

import type { Login } from '../../broker/types';
import type { Feature } from '../../model/abilities';
import { AGENT_PARTITION, type MachineAd } from '../../model/agent';
import type { LoginSurvey } from '../../model/survey';
import type { LoginObservation } from '../../store/journal';
import type { RegisteredLogin } from '../../store/registry-snapshot';
import { asPilot } from '../pilots/login';

const FEATURES: Feature[] = ['cpus', 'mpi', 'memory', 'gpus', 'gpuType', 'workdir'];

export function surveyOf(ad: MachineAd): LoginSurvey {
  const { host, cpus, memoryBytes, gpus, gpuType, diskBytes, requirements, rank } = ad;
  const attributes = { ...ad.attributes, Lease: ad.leaseSeconds };
  const partition = { name: AGENT_PARTITION, isDefault: true, up: !ad.closed, nodes: [host] };
  return {
    nodes: [{ name: host, up: true, cpus, freeCpus: cpus, memoryBytes, gpus, freeGpus: gpus, gpuType }],
    partitions: [{ ...partition, pendingJobs: 0, pendingCpus: 0, attributes, requirements, rank }],
    settings: {},
    user: ad.account,
    // The agent puts its own directory in place of this.
    workdir: '/agent',
    freeDiskBytes: diskBytes,
    attributes: {},
    readsServerData: false,
  };
}

export function describe(
  { id, resource, drained, config, ownerId, sharing, grants, pilot }: RegisteredLogin,
  observed: LoginObservation,
  room: Pick<Login, 'backlog' | 'endsAt'>,
): Login {
  const registered = { id, resource, drained, config, ownerId, sharing, grants };
  const login = {
    ...registered,
    ...observed,
    ...room,
    hasQueue: false,
    features: FEATURES,
    settings: {},
    intervalMilliseconds: 0,
  };
  return pilot ? asPilot(login, pilot) : login;
}
