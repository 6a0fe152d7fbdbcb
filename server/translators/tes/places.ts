// Where a task's images and files are: on the resource, on the web, and inside the container.

import { invalid } from '../../model/errors';
import { isUrl } from '../../model/origins';
import { partsOf, type TesOutput, type TesTask } from '../../model/tes';

/** The folder of the job's directory that holds the container's files, each under its path there. */
export const ROOT = 'root';

export const STORAGE: string[] = ['file://', 'http://', 'https://'];

export type Location = { file: string; web?: undefined } | { web: string; file?: undefined };

export const normalised = (path: string): string => `/${partsOf(path).join('/')}`;
export const outside = (path: string): string => ROOT + normalised(path);
export const parentOf = (path: string): string => normalised(partsOf(path).slice(0, -1).join('/'));

/** `field` is for the message. */
export function locationOf(url: string, field: string): Location {
  if (url.startsWith('/')) return { file: url };
  const [, file] = /^file:(?:\/\/(?:localhost)?|(?!\/\/))(\/.*)$/is.exec(url) ?? [];
  // Some clients escape a path and some do not, so a % that starts no escape stands for itself.
  if (file) return { file: file.replace(/(%(?!00)[0-9a-f]{2})+/gi, unescaped) };
  if (isUrl(url)) return { web: new URL(url).href };
  throw invalid(field, `"${url}" is not an absolute path, or a URL that starts with ${STORAGE.join(', ')}`);
}

function unescaped(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** As Apptainer takes it. A name without a scheme is one of a Docker registry. */
export function imageOf(name: string, field: string): string {
  if (/^(\/|file:)/.test(name)) return locationOf(name, field).file ?? name;
  const [, scheme = 'docker://', rest] = /^((?:docker|oras|library):\/\/)?(\w[\w.@+/:-]*)$/.exec(name) ?? [];
  if (!rest || rest.includes('://')) {
    throw invalid(field, `"${name}" is not an image such as ubuntu:24.04, or the absolute path of one on the resource`);
  }
  return scheme + rest;
}

/** Without a `path_prefix`, a bracket is part of a name. */
export const hasWildcards = ({ path, path_prefix }: TesOutput): boolean => (path_prefix ? /[*?[]/ : /[*?]/).test(path);

/** The path itself, and the folders that hold it. */
const lineage = (path: string): string[] => partsOf(path).map((_, at, parts) => `/${parts.slice(0, at + 1).join('/')}`);

export const isWithin = (path: string, places: Set<string>): boolean => lineage(path).some((one) => places.has(one));

export interface Layout {
  /** What every executor shares with the job's directory. None lies within another. */
  mounts: Set<string>;
  /** To be made before the first executor. */
  folders: string[];
  files: string[];
}

/** A mount hides what the image has there, so a folder is mounted only where files must appear in it. */
export function layoutOf({ inputs = [], outputs = [], volumes = [], executors }: TesTask): Layout {
  const files = executors.flatMap(({ stdout, stderr }) => [stdout ?? [], stderr ?? []].flat()).map(normalised);
  const given = inputs.map(({ path }) => normalised(path));
  const homes = executors.flatMap(({ env }) => homeIn(env) ?? []);
  const folders = ['/tmp', ...volumes, ...homes].map(normalised);
  const shared = new Set([...folders, ...files, ...given]);
  const ready = new Set([...files, ...given]);
  for (const [at, output] of outputs.entries()) {
    const path = normalised(output.path);
    if (ready.has(path)) continue;
    const holder = parentOf(hasWildcards(output) ? path.replace(/[*?[].*/s, '*') : path);
    // The executor may want to make, or replace, an output directory by itself.
    const folder = output.type === 'DIRECTORY' && !hasWildcards(output) && !isWithin(holder, shared) ? path : holder;
    if (folder === '/') throw invalid(`outputs.${at}.path`, 'must lie in a folder, such as /outputs, and not in /');
    folders.push(folder);
    shared.add(folder);
  }
  const mounts = new Set([...shared].filter((path) => !isWithin(parentOf(path), shared)));
  const workdirs = executors.flatMap(({ workdir }) =>
    workdir && isWithin(workdir, mounts) ? normalised(workdir) : [],
  );
  return { mounts, folders: [...new Set([...folders, ...workdirs, ...[...ready].map(parentOf)])], files };
}

/** Apptainer sets HOME only to a folder that it mounts. */
export function homeIn(env: Record<string, string> = {}): string | undefined {
  const { HOME } = env;
  if (HOME === undefined || /^(\/\w[\w.@+-]*)+\/?$/.test(HOME)) return HOME;
  throw invalid('executors', `HOME must be a folder such as /home/user, not "${HOME}"`);
}
