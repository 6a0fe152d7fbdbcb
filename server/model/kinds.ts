export const BATCH_KINDS = ['slurm', 'pbs', 'torque', 'sge', 'condor'] as const;
export type BatchKind = (typeof BATCH_KINDS)[number];

export const TELESCOPE_KINDS = ['indi', 'rtml'] as const;
export type TelescopeKind = (typeof TELESCOPE_KINDS)[number];
export const isTelescope = (kind: string): kind is TelescopeKind => TELESCOPE_KINDS.some((one) => one === kind);

/** The computers that an admin adds. An agent adds itself. */
export const ADDED_KINDS = [...BATCH_KINDS, 'local'] as const;

export const RESOURCE_KINDS = [...ADDED_KINDS, 'agent', ...TELESCOPE_KINDS] as const;
export type ResourceKind = (typeof RESOURCE_KINDS)[number];

export const KIND_LABELS: Record<ResourceKind, string> = {
  slurm: 'Slurm',
  pbs: 'OpenPBS / PBS Pro',
  torque: 'Torque',
  sge: 'Grid Engine',
  condor: 'HTCondor',
  local: 'This machine',
  agent: 'Agent',
  indi: 'INDI telescope',
  rtml: 'RTML observatory',
};

/** Ready answers to when an agent's machine is offered. */
export const PRESETS = ['always', 'nights-and-weekends', 'when-idle'] as const;
export type Preset = (typeof PRESETS)[number];
