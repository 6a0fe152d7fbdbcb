import { expect, test } from 'vitest';
import { readDocument } from './document';
import { validate } from './fields';
import { loginConfig, resourceConfig, resourceFile, splitResourceFile } from './resource';

const read = (lines: string) => readDocument(resourceFile, `name: orion\nkind: Slurm\n${lines}`, 'orion.yaml');

test('a file splits into a resource and a login', () => {
  const { written } = read(`
ssh: {host: login.example.org, port: 22, user: ada, identityFile: ~/.ssh/id, knownHostsFile: ~/.ssh/known_hosts}
setup: [module purge, module load slurm]
workdir: /scratch/ada/gridbroker/
metered: yes
`);
  const { resource, login } = splitResourceFile(written);
  expect(validate(resourceConfig, resource)).toEqual({
    name: 'orion',
    kind: 'slurm',
    setup: 'module purge\nmodule load slurm',
    ssh: { host: 'login.example.org', port: 22, knownHostsFile: '~/.ssh/known_hosts' },
  });
  expect(validate(loginConfig, login)).toEqual({
    user: 'ada',
    identityFile: '~/.ssh/id',
    workdir: '/scratch/ada/gridbroker',
    metered: true,
  });
});

test('attributes are typed as in a ClassAd, and hardware has a short form', () => {
  const { value } = read('attributes: {Mips: 1.5, Fast: True, Rack: 007}\nhardware: {fpga: 2}');
  expect(value.attributes).toEqual({ Mips: 1.5, Fast: true, Rack: '007' });
  expect(value.hardware).toEqual({ fpga: { count: 2 } });
});

test.each([
  ['ssh: {host: -oProxyCommand=x}', 'orion.yaml:3: ssh.host: "-oProxyCommand=x" is not a host name'],
  ['ssh: {host: a, user: -l}', 'ssh.user: "-l" is not an account name'],
  ['ssh: {host: a, port: 70000}', 'ssh.port: "70000" is not a whole number'],
  ['ssh: {user: ada}', 'ssh.host: is required'],
  ['ssh: {host: a, identity_file: /k}', 'ssh.identity_file: unknown key; did you mean "identityFile"?'],
  ['ssh: {host: a}\nrunAs: ada', 'orion.yaml:4: runAs: give ssh or runAs, not both'],
  ['runas: ada', 'did you mean "runAs"?'],
  ['workdir: /a b', 'workdir: may hold only'],
  ['workdir: scratch', 'workdir: "scratch" must start with /'],
  ['directives: ["a\\nb"]', 'is not a single line'],
  ['interval: 30', 'interval: 30 has no unit'],
])('%j is refused', (lines, message) => {
  expect(() => read(lines)).toThrow(message);
});
