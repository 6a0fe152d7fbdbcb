// The options and help of `gridbroker agent`.
import { type Command, Option } from 'commander';
import { PRESETS } from '../model/kinds';
import { run } from './run';

type Declare = (parent: Command, usage: string, description: string) => Command;

function withMachineOptions(command: Command, positive: (text: string) => number): Command {
  return command
    .option('--server <url>', 'the server to join, with the token in $GRIDBROKER_JOIN')
    .option('--token-file <file>', 'read the join token from this file; - is standard input')
    .option('--name <name>', "the machine's name in the registry (default: its host name)")
    .option('--dir <directory>', "the agent's own directory (default: ~/.local/share/gridbroker-agent)")
    .option('--workdir <directory>', "where jobs run (default: in the agent's directory, or for root in /var/lib)")
    .option('--policy <file>', "the owner's policy (default: policy.yaml in the agent's directory)")
    .addOption(new Option('--preset <name>', 'when the machine is offered (default: always)').choices(PRESETS))
    .option('--cpus <count>', 'offer this many', positive)
    .option('--memory <size>', 'offer this much')
    .option('--lease <time>', 'how long jobs go on without a word from the server (default: 5m)');
}

export function addAgentCommands(
  program: Command,
  { offline, online, positive }: { offline: Declare; online: Declare; positive: (text: string) => number },
): void {
  const agent = program.command('agent').description('offer this machine, and make the tokens by which machines join');
  const start = agent.command('run', { isDefault: true }).description('offer this machine until stopped (the default)');
  withMachineOptions(start.option('--json', 'print one JSON value and nothing else'), positive)
    .option('--for <time>', 'be gone after this long, and take no job that would outlast it')
    .option('--exit-idle <time>', 'leave after this long without work')
    .option('--transient', 'leave the registry too, on stopping or when the lease runs out')
    .allowExcessArguments(false)
    .action(run('agent', 'offer'));
  withMachineOptions(offline(agent, 'install', 'join, and run the agent as a systemd service'), positive)
    .option('--unit-dir <directory>', 'only write the unit, into this directory')
    .action(run('agent', 'install'));

  online(agent, 'token', 'print a line that lets one machine join')
    .option('--name <name>', "the machine's name in the registry")
    .option('--owner <email>', 'whose machine it is (default: yours)')
    .addOption(new Option('--share <who>', 'whose jobs it takes').choices(['private', 'admins', 'everyone']))
    .option('--user <email...>', "and these users' jobs")
    .option('--expires <time>', 'how long the token may wait (default: 1h)')
    .action(run('agentTokens', 'create'));
  online(agent, 'tokens', 'list the join tokens that are still unused').action(run('agentTokens', 'list'));
  online(agent, 'revoke', 'revoke a join token')
    .argument('<id>', 'as "agent tokens" shows it', positive)
    .action(run('agentTokens', 'revoke'));
}
