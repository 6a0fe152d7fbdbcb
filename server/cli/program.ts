// Every command, its options and its help. A command's code is loaded only when it is called.

import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { version } from '../../package.json';
import { REQUEST_FORMATS } from '../model/formats';
import { BATCH_KINDS } from '../model/kinds';
import { TOKEN_SCOPES } from '../model/rights';
import { OBJECTIVES } from '../model/satisfaction';
import { REPORTS } from '../model/sharing-views';
import { JOB_STATES, type JobState } from '../model/states';
import { ROLES } from '../model/views';
import { ALGORITHMS } from '../model/workflow';
import { POLICIES } from '../simulator/types';
import { addAgentCommands } from './agent-commands';
import { withJobFlags, withSubmitFlags } from './job-flags';
import { run } from './run';
import { addTemplateCommands } from './template-commands';

const DEFAULT_PORT = 7470;

function whole(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}
const positive = whole(1, 2 ** 31 - 1);

function states(text: string, earlier: JobState[] = []): JobState[] {
  const named = text.toLowerCase().split(',') as JobState[];
  if (named.every((state) => JOB_STATES.includes(state))) return [...earlier, ...named];
  throw new InvalidArgumentError(`Choose from ${JOB_STATES.join(', ')}.`);
}

export const program: Command = new Command('gridbroker')
  .description('Runs your jobs wherever they will finish first.')
  .version(version)
  .exitOverride()
  .addHelpText('after', '\nExit status: 0 done, 1 the work failed or the server cannot be reached, 2 bad input.')
  .hook('preAction', (_, command) => {
    const data = command.getOptionValue('data');
    if (data) process.env.GRIDBROKER_DATA = data;
  });

function offline(parent: Command, usage: string, description: string): Command {
  return parent.command(usage).description(description).option('--json', 'print one JSON value and nothing else');
}

function dataOption(): Option {
  const data = "the server's data directory (default: $GRIDBROKER_DATA or ~/.local/share/gridbroker)";
  return new Option('--data <directory>', data);
}

function online(parent: Command, usage: string, description: string): Command {
  return offline(parent, usage, description).addOption(dataOption());
}

program.commandsGroup('Jobs:');
withJobFlags(
  withSubmitFlags(
    online(
      program,
      'submit <file>',
      'submit a job or workflow file, a job script, an HTCondor submit file, or an RTML or Las Cumbres request; - is standard input',
    ),
  ),
).action(run('submit', 'submit'));
online(program, 'status <id>', 'show the state of a job, an array or a workflow')
  .addOption(new Option('--snakemake', 'print running, success or failed, for --cluster-status').conflicts('json'))
  .action(run('status', 'status'));
online(program, 'wait <id>', 'wait for its end, and exit with 1 unless it succeeded')
  .option('--timeout <time>', 'give up after this long, such as 90m')
  .action(run('wait', 'wait'));
online(program, 'list [array]', 'list the latest jobs, or the jobs of an array or a workflow')
  .option('--state <states>', 'only these, such as queued,running', states)
  .option('--mine', 'only your own')
  .option('--resource <name>', 'only those at this resource')
  .option('--search <text>', 'only those with this in their name')
  .option('--limit <count>', 'the most rows to show (default: 50, or all with --json)', positive)
  .action(run('list', 'list'));
online(program, 'logs <id>', "print a job's standard output, unchanged")
  .option('--stderr', 'its standard error instead')
  .option('-f, --follow', 'go on until the job ends')
  .option('--attempt <number>', 'of an earlier attempt', positive)
  .action(run('logs', 'logs'));
online(program, 'fetch <id> <directory>', "download a job's outputs; an array gets a folder for each index")
  .option('--logs', 'also its standard output and error')
  .action(run('fetch', 'fetchOutputs'));
online(program, 'why <id>', 'explain why a job waits, with a row for each target')
  .option('--all', 'also show the checks that passed')
  .action(run('why', 'why'));

online(program, 'cancel <id...>', 'end jobs, wherever they are').action(run('control', 'cancel'));
online(program, 'hold <id...>', 'keep jobs from starting').action(run('control', 'hold'));
online(program, 'release <id...>', 'let held jobs start').action(run('control', 'release'));
online(program, 'suspend <id...>', 'freeze running jobs where they are').action(run('control', 'suspend'));
online(program, 'resume <id...>', 'let suspended jobs go on').action(run('control', 'resume'));
online(program, 'migrate <id...>', 'checkpoint running jobs, and go on elsewhere').action(run('control', 'migrate'));
online(program, 'alter <id...>', 'change jobs that wait in the broker; "" takes a value away')
  .option('--priority <number>', 'from -1023 to 1024; only operators may raise it')
  .option('--queue <name>', 'move them to this queue')
  .option('--resource <name>', 'run only there')
  .option('--requirements <expression>', 'a ClassAd expression that the target must satisfy')
  .option('--cpus <count>', 'cpus in all')
  .option('--memory <size>', 'memory per node')
  .option('--time <time>', 'the longest that they may run')
  .action(run('control', 'alter'));
online(program, 'top <id...>', "start these before your other jobs; as an operator, before everyone's").action(
  run('control', 'top'),
);
online(program, 'retry <id...>', 'run jobs that have ended again')
  .option('--failed', 'only those that failed')
  .option('--file <file>', "a workflow's corrected file")
  .option('--memory <size>', 'with this much memory')
  .option('--time <time>', 'with this much time')
  .action(run('control', 'retry'));
addTemplateCommands(program, online);

program.commandsGroup('The server:');
online(program, 'serve', 'run the dashboard and the engine')
  .option('--port <number>', '0 takes any free port', whole(0, 65_535), DEFAULT_PORT)
  .option('--host <address>', 'the address to listen on', '127.0.0.1')
  .option('--peer-address <address>', "this machine's address, for servers on others that share the database")
  .option('--peer-port <number>', 'where they reach its engine (default: any free port)', whole(0, 65_535))
  .action(run('serve', 'serve'));
online(program, 'backup <file>', 'write the database, files and keys to one archive; the server may be running').action(
  run('backup', 'backup'),
);
online(program, 'restore <file>', 'load a backup into a new data directory, and $DATABASE_URL if it is set').action(
  run('backup', 'restore'),
);
online(program, 'doctor', 'check this installation, and say what to do; the server may be down').action(
  run('doctor', 'doctor'),
);
offline(program, 'demo', 'start a throw-away grid with work on it, to look around in')
  .option('--port <number>', 'by default any free port', whole(0, 65_535), 0)
  .action(run('demo', 'demo'));

const notices = program.command('notices').description('see what has ended or needs you, and choose what is mailed');
online(notices, 'list', 'list your notices, newest first; * marks the unread')
  .option('--unread', 'only those')
  .option('--limit <number>', 'at most this many (default: 50)', whole(1, 1000))
  .action(run('notices', 'list'));
online(notices, 'read', 'mark them all as read').action(run('notices', 'read'));
online(
  notices,
  'mail [kinds...]',
  'show or choose what is mailed: succeeded, failed, cancelled, login, alarm, or none',
).action(run('notices', 'mail'));

const resource = program.command('resource').description('register clusters and sign in to them');
const sharing = (flag: string): Option =>
  new Option(flag, 'who else may run under the login').choices(['private', 'admins', 'everyone']);
online(resource, 'list', 'list the resources and their load').action(run('resource', 'list'));
online(resource, 'show <name>', "show a resource's partitions and logins")
  .option('--yaml', 'print its file instead, for "resource edit"')
  .action(run('resource', 'show'));
online(resource, 'add <file>', 'register a resource, with the login in the file as yours')
  .option('--own-key', "make an ssh key for the login, instead of using the server account's")
  .addOption(sharing('--share <who>'))
  .action(run('resource', 'add'));
online(resource, 'edit <file>', 'replace the resource that the file names, and your login there').action(
  run('resource', 'edit'),
);
online(resource, 'drain <name>', 'send it no new work').action(run('resource', 'drain'));
online(resource, 'resume <name>', 'undo a drain').action(run('resource', 'resume'));
online(resource, 'remove <name>', 'remove a resource and its logins')
  .option('--abandon', 'give up on the jobs that are still there')
  .action(run('resource', 'remove'));
online(resource, 'trust <name>', "confirm a resource's ssh host keys")
  .option('--fingerprint <fingerprint...>', 'confirm these without asking')
  .action(run('resource', 'trust'));

resource.commandsGroup('Logins:');
const onLogin = (usage: string, description: string): Command =>
  online(resource, usage, description).option('--login <id>', 'which login, if not your only one there', positive);
online(resource, 'connect <name>', 'add your own login, and print the public key to install at the site')
  .requiredOption('--user <account>', "your account's name there")
  .option('--workdir <path>', "where jobs run (default: a folder in the account's home)")
  .option('--account <name>', 'the allocation to charge')
  .option('--metered', 'use it only for jobs that name this resource or allocation')
  .action(run('login', 'connect'));
onLogin('key <name>', 'print that public key again').action(run('login', 'key'));
onLogin('login <name>', "sign in, answering the site's prompts for a password or code").action(run('login', 'signIn'));
onLogin('test <name>', 'run a tiny real job, and name the step that fails').action(run('login', 'test'));
onLogin('share <name>', 'say who may run under a login')
  .addOption(sharing('--with <who>').default('private'))
  .option('--user <email...>', 'and these users')
  .action(run('login', 'share'));
onLogin('disconnect <name>', 'remove your login').action(run('login', 'disconnect'));

const telescope = program.command('telescope').description('watch and stop telescopes, which "resource add" registers');
online(telescope, 'list', 'list their states, weather and alarms').action(run('telescope', 'list'));
online(telescope, 'show <name>', 'show its site, optics, limits and pointing').action(run('telescope', 'show'));
online(telescope, 'nights', 'show the plan for tonight and the next two nights').action(run('telescope', 'nights'));
online(telescope, 'stop <name>', 'stop all our commands to it').action(run('telescope', 'stop'));
online(telescope, 'resume <name>', 'undo a stop').action(run('telescope', 'resume'));
online(telescope, 'clear-alarm <name>', 'let it take work again after a failed park').action(
  run('telescope', 'clearAlarm'),
);

const config = program
  .command('config')
  .description('queues, projects, departments, limits, reservations and resources');
online(config, 'export', 'print the whole configuration as YAML').action(run('config', 'exportFile'));
online(config, 'import <file>', 'merge a file, which may hold any part of it, into the configuration')
  .option('--replace', 'also remove what the file lacks, except resources')
  .option('--dry-run', 'only check it, and print what would change')
  .action(run('config', 'importFile'));
online(config, 'remove <section> <name>', 'remove an entry, such as: queues small').action(run('config', 'remove'));
online(program, 'accounting', 'sum up who has used what')
  .addOption(new Option('--by <what>', 'attempt and share need --csv').choices(REPORTS).default('user'))
  .option('--from <date>', 'such as 2027-03-01 (default: 30 days before the end)')
  .option('--to <date>', 'up to and including this date (default: now)')
  .option('--csv', 'print CSV')
  .action(run('accounting', 'accounting'));
program
  .command('history')
  .description('print the jobs that have run here as a trace in SWF')
  .addOption(dataOption())
  .option('--from <date>', 'only those that ended on this date or later')
  .option('--to <date>', 'up to and including this date')
  .action(run('history', 'history'));
online(program, 'audit', 'list what admins and operators have done, the latest first')
  .option('--limit <count>', 'the most rows to show', positive, 50)
  .action(run('config', 'audit'));

addAgentCommands(program, { offline, online, positive });

const user = program.command('user').description('invite and manage users');
online(user, 'list', 'list the users').action(run('user', 'list'));
online(user, 'invite <email>', 'print a one-time link that makes an account')
  .addOption(new Option('--role <role>').choices(ROLES).default('user'))
  .action(run('user', 'invite'));
online(user, 'reset <email>', 'print a one-time link that sets a new password').action(run('user', 'reset'));
online(user, 'role <email>', "change a user's role")
  .addArgument(new Argument('<role>').choices(ROLES))
  .action(run('user', 'setRole'));
online(user, 'submits <email>', 'give or take the right to submit jobs')
  .addArgument(new Argument('<allowed>').choices(['yes', 'no']))
  .action(run('user', 'setSubmits'));
online(user, 'disable <email>', 'lock a user out').action(run('user', 'disable'));
online(user, 'enable <email>', 'let them in again').action(run('user', 'enable'));

const token = program.command('token').description('manage your API tokens');
online(token, 'list', 'list your tokens').action(run('token', 'list'));
online(token, 'create <name>', 'print a new token, for GRIDBROKER_TOKEN')
  .addOption(new Option('--scope <scope>', 'limit it to submitting or to reading').choices(TOKEN_SCOPES).default('all'))
  .option('--days <count>', 'let it expire', positive)
  .action(run('token', 'create'));
online(token, 'revoke', 'revoke a token')
  .argument('<id>', 'as "token list" shows it', positive)
  .action(run('token', 'revoke'));

program.commandsGroup('Without a server:');
withJobFlags(
  offline(program, 'translate <file>', 'print a job file, script or observation in the language of another system')
    .addOption(
      new Option('--to <kind>', 'the language')
        .choices([...BATCH_KINDS, ...REQUEST_FORMATS, 'job'])
        .makeOptionMandatory(),
    )
    .option('--site <file>', "a resource file with the site's settings")
    .option('--instrument <type>', 'for lco (default: 1M0-SCICAM-SINISTRO)'),
).action(run('translate', 'translate'));
offline(program, 'schema', 'print the JSON Schema of a kind of file')
  .addArgument(new Argument('<kind>').choices(['job', 'workflow', 'template', 'resource', 'config']))
  .action(run('schema', 'schema'));
offline(program.command('classad').description('work with ClassAds'), 'eval [expression]', 'evaluate an expression')
  .option('--my <ad>', 'the ad that MY refers to')
  .option('--target <ad>', 'the ad that TARGET refers to')
  .option('--jsonl', 'evaluate a case from each line of standard input')
  .action(run('classad', 'evaluateCommand'));
const observe = program.command('observe').description('plan nights at telescopes, and compute positions');
offline(observe, 'plan <instance>', "place a JSON file's requests at its telescopes").action(run('observe', 'plan'));
observe
  .command('sky')
  .description('say where a target, the Sun and the Moon stand')
  .requiredOption('--jsonl', 'read a site, a time and a target from each line of standard input')
  .action(run('observe', 'sky'));
offline(program, 'match', 'run one negotiation cycle over two files of ads')
  .requiredOption('--jobs <file>', 'job ads, as condor_q -long prints them')
  .requiredOption('--machines <file>', 'machine ads, as condor_status -long prints them')
  .option('--why <job>', 'explain which clauses keep this job from matching')
  .action(run('match', 'matchCommand'));
offline(program, 'optimise <snapshot>', 'plan a queue on its machines with the MILP, and print the gap')
  .addOption(
    new Option('--objective <name>', 'fewest late jobs, or least summed tardiness')
      .choices(OBJECTIVES)
      .default('tardiness'),
  )
  .option('--seconds <count>', "the solver's time", whole(0, 86_400), 10)
  .option('--window <count>', 'the most jobs that the solver arranges', whole(1, 50), 12)
  .action(run('optimise', 'optimise'));
offline(program, 'plan <workflow>', 'plan a workflow file, or WfFormat JSON, on the machines of a platform')
  .requiredOption('--platform <file>', 'the machines, their speeds and the links between them')
  .addOption(new Option('--algorithm <name>', "default: the workflow's, or best").choices(ALGORITHMS))
  .addOption(new Option('--compare', 'show all algorithms side by side').conflicts('algorithm'))
  .option(
    '--fail <machine@seconds>',
    'lose this machine, and compare rescheduling with restarting; may be repeated',
    (text, earlier: string[] = []) => [...earlier, text],
  )
  .action(run('plan', 'planCommand'));
offline(program, 'simulate <traces...>', "replay SWF traces under the broker's queueing; each trace is a site")
  .addOption(new Option('--policy <name>', 'how jobs are ordered').choices(POLICIES).default('balanced'))
  .option('--schedule <file>', "write each job's start there, as CSV")
  .option('--processors <count>', "the size of each site, instead of its trace's MaxProcs", positive)
  .option('--days <count>', 'only the jobs submitted in the first days', positive)
  .option(
    '--background <trace>',
    'a further site, busy with jobs of its own; may be repeated',
    (file, earlier: string[] = []) => [...earlier, file],
  )
  .option('--bind-early', 'do not broker: send each job at once to the site with most free processors')
  .option('--feedback', 'replace the logged submissions with users who react to their waits')
  .addOption(new Option('--seed <number>', 'of those users').argParser(whole(0, 2 ** 31 - 1)).default(1))
  .option('--submitted <file>', 'write the jobs that were submitted there, as SWF')
  .action(run('simulate', 'simulateCommand'));
offline(program, 'analyse <trace>', "describe a trace's users: sessions, think times, rhythm and estimates")
  .option('--processors <count>', "the machine's size, in place of the trace's MaxProcs", positive)
  .action(run('analyse', 'analyseCommand'));
offline(program, 'compare <trace>', 'compare policies on a trace, as logged and with users who react')
  .option('--policies <names>', 'such as fcfs,easy (default: balanced,easy)')
  .option('--seeds <count>', 'runs with feedback (default: 5)')
  .option('--add <cores>', 'run everything again with this many more', positive)
  .option('--processors <count>', "the machine's size, in place of the trace's MaxProcs", positive)
  .action(run('compare', 'compareCommand'));
