import type { RequestListener } from 'node:http';
import { format, stripVTControlCharacters } from 'node:util';
import type { Logger } from 'pino';

const LEVELS = { debug: 'debug', log: 'info', info: 'info', warn: 'warn', error: 'error' } as const;

/** Next and the API write to the console. Standard output is kept for the command's own result. */
export function logConsole(log: Logger): void {
  for (const [method, level] of Object.entries(LEVELS)) {
    console[method as keyof typeof LEVELS] = (...parts: unknown[]) => {
      const words = format(...parts.map((part) => (part instanceof Error ? part.message : part)));
      log[level]({ err: parts.find((part) => part instanceof Error) }, stripVTControlCharacters(words).trim());
    };
  }
}

/** Without the query, which may hold a sign-in's code. */
export function withRequestLog(log: Logger, handle: RequestListener): RequestListener {
  if (!log.isLevelEnabled('debug')) return handle;
  return (request, response) => {
    const [startedAt, { method }, path] = [performance.now(), request, request.url?.split('?')[0]];
    response.once('close', () => {
      const milliseconds = Math.round(performance.now() - startedAt);
      log.debug({ method, path, status: response.statusCode, milliseconds }, 'Answered a request.');
    });
    handle(request, response);
  };
}
