// The way to a cluster, on which anything can happen to a request or its answer.
import type { Conversation, Reply } from '../../server/translators/translator';
import type { Clock } from './clock';
import type { Cluster } from './cluster';
import type { Dice } from './dice';
import type { Program } from './scheduler';
import { SHELL_PROGRAMS } from './shell';

/** `late`: it is carried out after the caller has given up. `repeated`: a query gets its last answer, an order runs twice. */
const FAULTS = ['dropped', 'late', 'replyLost', 'slow', 'repeated', 'garbled'] as const;
type Fault = (typeof FAULTS)[number];

/** Nothing could tell a program that keeps giving the same false answer from one that tells the truth. */
const TRUTHS_BETWEEN_LIES = 3;

/** Of a script, for the trace: the tokens and job ids in it. */
const SUBJECT = /\b[\da-f]{16}\b([./]\d+)?|\b1\d\d\b[\d_.,[\]-]*/g;

export class Wire {
  lies = 0;
  private readonly faultRate: number;
  private downUntil = 0;
  /** By program. */
  private readonly answers = new Map<string, { script: string; reply: Reply; truths: number }>();

  constructor(
    private readonly cluster: Cluster,
    private readonly clock: Clock,
    private readonly dice: Dice,
  ) {
    this.faultRate = dice.pick([0.02, 0.1, 0.25]);
  }

  cut(milliseconds: number): void {
    this.note(`is unreachable for ${milliseconds / 1000} s`);
    this.downUntil = this.clock.now + milliseconds;
  }

  async converse<Result>(conversation: Conversation<Result>): Promise<Result> {
    let step = conversation.next();
    while (!step.done) {
      const script = step.value;
      const program = [...this.cluster.scheduler.programs, ...SHELL_PROGRAMS].find(({ pattern }) =>
        pattern.test(script),
      );
      const name = program?.name ?? 'an unknown program';
      const answer = (fault?: Fault): Reply => {
        if (!program) throw new Error(`The invented cluster does not know this script:\n${script}`);
        return this.answer(program, script, fault);
      };
      step = conversation.next(await this.send(name, answer, program?.kind === 'submit' ? 2 : 1));
    }
    return step.value;
  }

  /** A request that is under way arrives even if the engine crashes. */
  send<Result>(name: string, act: (fault?: Fault) => Result, risk = 1): Promise<Result> {
    const { clock, dice } = this;
    const isFaulty = this.cluster.isRough && dice.chance(risk * this.faultRate);
    const fault = clock.now < this.downUntil ? 'dropped' : isFaulty ? dice.pick(FAULTS) : undefined;
    const leg = (): number => 1 + dice.upTo(fault === 'slow' ? 20 : 0.2);
    const [there, back] = [leg(), leg()];
    if (fault) this.note(`${name}: ${fault}`);
    let result: Result;
    if (fault !== 'dropped') {
      clock.after(there + (fault === 'late' ? back + dice.upTo(60) : 0), () => {
        result = act(fault);
      });
    }
    const fails = fault === 'dropped' || fault === 'late' || fault === 'replyLost';
    return new Promise((resolve, reject) => {
      clock.setTimer(there + back, () => (fails ? reject(new Error(`${name} gave no answer`)) : resolve(result)));
    });
  }

  private answer(program: Program, script: string, fault: Fault | undefined): Reply {
    const run = (): Reply => {
      const said = program.run(this.cluster, script);
      return { status: 0, stdout: '', stderr: '', ...(typeof said === 'string' ? { stdout: said } : said) };
    };
    const truth = run();
    if (program.kind !== 'query')
      this.note(`${program.name} ${script.match(SUBJECT)?.join(' ')} => ${JSON.stringify(truth.stdout)}`);
    if (fault === 'late' || fault === 'replyLost') return truth;
    const last = this.answers.get(program.name);
    const mayLie = (last?.truths ?? TRUTHS_BETWEEN_LIES) >= TRUTHS_BETWEEN_LIES;
    let reply = truth;
    if (fault === 'repeated' && program.kind === 'control') reply = run();
    else if (fault === 'repeated' && program.kind === 'query' && mayLie && last?.script === script) reply = last.reply;
    else if (fault === 'garbled' && mayLie) reply = this.garble(truth);
    if (reply !== truth) this.lies++;
    this.answers.set(program.name, { script, reply, truths: reply === truth ? (last?.truths ?? 0) + 1 : 0 });
    return reply;
  }

  private garble({ stdout, ...rest }: Reply): Reply {
    const { dice } = this;
    const lines = stdout.split(/(?<=\n)/);
    const [how, garbled] = dice.pick<[string, { stdout: string; status?: number }]>([
      ['is empty', { stdout: '' }],
      ['lacks its last lines', { stdout: lines.slice(0, dice.below(lines.length)).join('') }],
      ['is cut off by a kill', { stdout: lines.slice(0, -1).join('') + lines.at(-1)?.slice(0, 2), status: 137 }],
      ['follows a banner', { stdout: `Maintenance on Friday\n${stdout}` }],
      ['is noise', { stdout: lines.map(() => '\ufffd\0|:<\n').join('') }],
    ]);
    this.note(`its answer ${how}`);
    return { ...rest, ...garbled };
  }

  private note(text: string): void {
    this.clock.note(`${this.cluster.scheduler.kind}: ${text}`);
  }
}
