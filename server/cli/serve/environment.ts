import { logLevel } from '../../engine/log';
import { mailSettings } from '../../model/mail';
import { parseOrigins } from '../../model/origins';
import { providerSettings } from '../../model/provider';
import { storageLimits } from '../../model/storage';

/** Throws for a variable that the server would stumble over later. */
export function checkEnvironment(env: NodeJS.ProcessEnv): void {
  for (const read of [storageLimits, providerSettings, mailSettings, logLevel]) read(env);
  parseOrigins(env.GRIDBROKER_ORIGIN);
}
