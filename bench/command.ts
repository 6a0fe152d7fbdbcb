import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const COMMAND = fileURLToPath(new URL('../bin/gridbroker.js', import.meta.url));
const REPORT_USAGE =
  'data:text/javascript,process.on("exit", () => console.error(JSON.stringify(process.resourceUsage())))';

/** Runs the built command, and measures its whole process. */
export function gridbroker(args: string[], input = ''): { stdout: string; cpuSeconds: number; megabytes: number } {
  const { status, stdout, stderr } = spawnSync(process.execPath, ['--import', REPORT_USAGE, COMMAND, ...args], {
    input,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  if (status !== 0) throw new Error(`gridbroker ${args.join(' ')} failed: ${stderr}`);
  const usage: NodeJS.ResourceUsage = JSON.parse(stderr.slice(stderr.lastIndexOf('{')));
  return { stdout, cpuSeconds: (usage.userCPUTime + usage.systemCPUTime) / 1e6, megabytes: usage.maxRSS / 1024 };
}
