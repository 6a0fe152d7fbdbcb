// Both processes write their log to standard error, as a line of JSON for each entry.
import { type Level, type Logger, pino } from 'pino';
import * as field from '../model/fields';

const variables = field.fields({
  GRIDBROKER_LOG_LEVEL: field.oneOf(['debug', 'info', 'warn', 'error']).default('info'),
});

export function logLevel({ GRIDBROKER_LOG_LEVEL: level }: Record<string, string | undefined>): Level {
  return field.validate(variables, { GRIDBROKER_LOG_LEVEL: level || undefined }).GRIDBROKER_LOG_LEVEL;
}

/** Libraries hang requests and answers on their errors, and with them secrets. */
function describeError(error: Error): object {
  const { type, message, stack, code } = pino.stdSerializers.err(error) ?? {};
  return { type, message, stack, code };
}

export function openLog(name: 'web' | 'engine'): Logger {
  return pino(
    {
      level: logLevel(process.env),
      base: { process: name },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      serializers: { err: describeError },
    },
    process.stderr,
  );
}
