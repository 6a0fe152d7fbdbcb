import type { ResourceConfig } from '../../model/resource';
import { privateKeyFile } from '../keys';
import { type Environment, inherited } from '../shell/route';
import type { SiteOptions } from '../site';

export type SshHost = NonNullable<ResourceConfig['ssh']>;

/** These override the server's own configuration too. */
const ALWAYS = {
  ControlMaster: 'yes',
  // Counts only while no engine uses the connection.
  ControlPersist: '12h',
  ConnectTimeout: '20',
  ConnectionAttempts: '1',
  ServerAliveInterval: '15',
  ServerAliveCountMax: '4',
  NumberOfPasswordPrompts: '1',
  StrictHostKeyChecking: 'yes',
  NoHostAuthenticationForLocalhost: 'no',
  CheckHostIP: 'no',
  UpdateHostKeys: 'no',
  ForwardAgent: 'no',
  ForwardX11: 'no',
  ClearAllForwardings: 'yes',
  PermitLocalCommand: 'no',
  RemoteCommand: 'none',
  LogLevel: 'INFO',
};

/** A path as ssh's configuration spells it. */
function spelled(path: string): string {
  return `"${path.replace(/["\\]/g, '\\$&').replaceAll('%', '%%')}"`;
}

/** The options and destination of the master connection. `confirmedFile` holds the confirmed host keys. */
export async function masterArguments(
  { host, port, knownHostsFile }: SshHost,
  { login, ownKey, dataDirectory, loginId }: SiteOptions,
  confirmedFile: string,
): Promise<string[]> {
  const identity = ownKey ? await privateKeyFile(dataDirectory, loginId) : login.identityFile;
  const trustsServer = !ownKey && !knownHostsFile;
  const settings = {
    ...ALWAYS,
    Port: port,
    User: login.user,
    GlobalKnownHostsFile: trustsServer ? `${confirmedFile} /etc/ssh/ssh_known_hosts` : confirmedFile,
    ...(!trustsServer && { UserKnownHostsFile: spelled(knownHostsFile ?? '/dev/null') }),
    ...(identity && { IdentityFile: spelled(identity), IdentitiesOnly: 'yes' }),
    ...(ownKey && { IdentityAgent: 'none', PreferredAuthentications: 'publickey,keyboard-interactive,password' }),
  };
  return [
    ...(ownKey ? ['-F', '/dev/null'] : []),
    ...Object.entries(settings).flatMap(([name, value]) => (value ? ['-o', `${name}=${value}`] : [])),
    '--',
    host,
  ];
}

export function masterEnvironment(ownKey: boolean): Environment {
  return inherited(ownKey ? /^PATH$/ : /^(PATH|HOME|USER|LOGNAME|SSH_AUTH_SOCK|KRB5CCNAME|KRB5_CONFIG)$/);
}
