// What the agent measures of its machine.
import { exec } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statfsSync, statSync } from 'node:fs';
import { freemem, homedir, hostname, loadavg, machine, uptime } from 'node:os';
import { promisify } from 'node:util';
import type { Gpu, OwnerPolicy } from '../model/owner-policy';
import type { Attributes } from '../model/survey';
import { MiB } from '../model/units';
import { condorName } from '../sites/account';

const NVIDIA = '/proc/driver/nvidia/gpus';
const IDLE_COMMAND_MILLISECONDS = 2000;

export const hostName = (): string => hostname().replace(/[^\w.-]|^\W/g, '_') || 'machine';

export const expandHome = (path: string): string => path.replace(/^~/, () => homedir());

export function freeDiskBytes(directory: string): number {
  const { bavail, bsize } = statfsSync(directory);
  return bavail * bsize;
}

/** Those that NVIDIA's driver lists. A batch job is left with the ones that its scheduler gave it. */
export function findGpus(
  driver: string = NVIDIA,
  visible: string | undefined = process.env.CUDA_VISIBLE_DEVICES,
): Gpu[] {
  const gpus = (existsSync(driver) ? readdirSync(driver).sort() : []).map((slot): Gpu => {
    const information = readFileSync(`${driver}/${slot}/information`, 'utf8');
    const value = (name: string): string => new RegExp(`^${name}:\\s*(.*)`, 'm').exec(information)?.[1]?.trim() ?? '';
    const model = value('Model').toLowerCase();
    const shared = ['nvidiactl', 'nvidia-uvm', 'nvidia-uvm-tools'];
    return {
      id: value('GPU UUID'),
      type: /\b[a-z]*\d+[a-z]*/.exec(model)?.[0] ?? model,
      devices: [`nvidia${value('Device Minor')}`, ...shared].map((name) => `/dev/${name}`),
    };
  });
  const names = visible?.split(',');
  return gpus.filter(({ id }, at) => !names || names.includes(id) || names.includes(`${at}`));
}

export class Sensors {
  private interrupts = keyboardInterrupts();
  /** Input before the start cannot be counted, so a machine with such a keyboard is taken to have been in use then. */
  private typedAt = this.interrupts ? Date.now() : 0;

  async measure(policy: OwnerPolicy): Promise<Attributes> {
    const now = new Date();
    return {
      OpSys: 'LINUX',
      Arch: condorName(machine()),
      Machine: hostName(),
      LoadAvg: Math.round((loadavg()[0] ?? 0) * 100) / 100,
      FreeMemory: Math.floor(freemem() / MiB),
      KeyboardIdle: Math.floor(Math.max(0, await this.idleMilliseconds(policy)) / 1000),
      ClockMin: now.getHours() * 60 + now.getMinutes(),
      ClockDay: now.getDay(),
    };
  }

  private async idleMilliseconds({ activity, idleCommand }: OwnerPolicy): Promise<number> {
    const usedAt = activity ? activity.map(expandHome).map(lastUse) : [...terminals().map(lastInput), this.lastKey()];
    const idle = Math.min(uptime() * 1000, ...usedAt.map((at) => Date.now() - at));
    return idleCommand ? Math.min(idle, await ask(idleCommand)) : idle;
  }

  private lastKey(): number {
    const before = this.interrupts;
    this.interrupts = keyboardInterrupts();
    if (this.interrupts !== before) this.typedAt = Date.now();
    return this.typedAt;
  }
}

const namesIn = (folder: string, pattern: RegExp): string[] =>
  (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => pattern.test(name))
    .map((name) => `${folder}/${name}`);

const terminals = (): string[] => [...namesIn('/dev/pts', /^\d+$/), ...namesIn('/dev', /^tty[1-9]\d*$/)];

/** A terminal's access time is that of its last input. Output changes only its modification time. */
const lastInput = (path: string): number => statSync(path, { throwIfNoEntry: false })?.atimeMs ?? 0;

function lastUse(path: string): number {
  const { atimeMs = 0, mtimeMs = 0 } = statSync(path, { throwIfNoEntry: false }) ?? {};
  return Math.max(atimeMs, mtimeMs);
}

/** The counts of a built-in keyboard and touchpad. */
function keyboardInterrupts(): string {
  const table = existsSync('/proc/interrupts') ? readFileSync('/proc/interrupts', 'utf8') : '';
  return table.match(/^.*i8042.*$/gm)?.join() ?? '';
}

/** A command that fails counts as an owner who is there. */
async function ask(command: string): Promise<number> {
  const reply = await promisify(exec)(command, { timeout: IDLE_COMMAND_MILLISECONDS }).catch(() => undefined);
  return Number(reply?.stdout) || 0;
}
