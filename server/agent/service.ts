// The agent as a systemd service: the user's own, or the system's for root.
import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const UNIT = 'gridbroker-agent.service';

/** systemd expands % and $ even inside quotes. */
const quoted = (word: string): string => JSON.stringify(word).replace(/[%$]/g, '$&$&');

function unitText(command: string[], isSystem: boolean, environment: Record<string, string>): string {
  const variables = Object.entries(environment).map(([name, value]) => JSON.stringify(`${name}=${value}`));
  return `[Unit]
Description=gridbroker agent

[Service]
ExecStart=${command.map(quoted).join(' ')}
Environment=${variables.join(' ').replaceAll('%', '%%')}
Restart=on-failure
RestartSec=10
RestartPreventExitStatus=2
# The agent evicts its jobs itself, and reports them.
KillMode=mixed
Nice=10

[Install]
WantedBy=${isSystem ? 'multi-user' : 'default'}.target
`;
}

export interface Installed {
  unit: string;
  /** Commands that failed, with their words. */
  problems: string[];
}

export function installService(command: string[], folder?: string): Installed {
  const isSystem = process.getuid?.() === 0;
  const usual = isSystem
    ? '/etc/systemd/system'
    : join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd/user');
  const unit = join(folder ?? usual, UNIT);
  const passedOn = Object.entries(process.env).filter(([name]) =>
    ['PATH', 'SUDO_USER', 'NODE_EXTRA_CA_CERTS'].includes(name),
  );
  mkdirSync(folder ?? usual, { recursive: true });
  writeFileSync(unit, unitText(command, isSystem, Object.fromEntries(passedOn) as Record<string, string>));
  if (folder) return { unit, problems: [] };

  const systemctl = ['systemctl', ...(isSystem ? [] : ['--user'])];
  const steps = [
    [...systemctl, 'daemon-reload'],
    [...systemctl, 'enable', UNIT],
    [...systemctl, 'restart', UNIT],
    // Otherwise a user's services end with their last session.
    ...(isSystem ? [] : [['loginctl', 'enable-linger']]),
  ];
  const problems = steps.flatMap(([program = '', ...words]) => {
    const { status, stderr, error } = spawnSync(program, words, { encoding: 'utf8' });
    return status === 0 ? [] : `${program} ${words.join(' ')}: ${error ? 'no such program' : stderr.trim()}`;
  });
  return { unit, problems };
}
