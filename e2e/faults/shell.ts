// What the scripts print that read the wrapper's marks and take its claim.
import type { Cluster, Folder } from './cluster';
import { type Program, table } from './scheduler';

function foldersIn(cluster: Cluster, script: string, pattern: RegExp): [path: string, folder: Folder][] {
  return [...script.matchAll(pattern)].map(([, token, slot]) => [
    `./runs/${token}/${slot}`,
    cluster.folder(`${token}.${slot}`),
  ]);
}

export const SHELL_PROGRAMS: Program[] = [
  {
    name: 'marks',
    pattern: /xargs grep/,
    kind: 'query',
    run: (cluster, script) =>
      table(
        foldersIn(cluster, script, /runs\/(\w+)\/(\d+)\/started/g).flatMap(([path, folder]) =>
          (['started', 'exit'] as const).flatMap((name) => (folder[name] ? `${path}/${name}:${folder[name]}` : [])),
        ),
      ),
  },
  {
    name: 'claim',
    pattern: /^take\(\)/,
    kind: 'control',
    run: (cluster, script) =>
      table(
        foldersIn(cluster, script, /^take \S*runs\/(\w+)\/(\d+)/gm).map(([, folder]) => {
          folder.claim ??= 'broker';
          return folder.claim === 'broker' ? 'withdrawn' : 'started';
        }),
      ),
  },
];
