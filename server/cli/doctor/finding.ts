import { messageOf } from '../../model/errors';

/** A `problem` keeps something from working. A `warning` may be meant. */
export type Verdict =
  { level: 'ok'; message: string } | { level: 'warning' | 'problem'; message: string; remedy: string };

export type Finding = Verdict & { check: string };

export const ok = (message: string): Verdict => ({ level: 'ok', message });
export const warning = (message: string, remedy: string): Verdict => ({ level: 'warning', message, remedy });
export const problem = (message: string, remedy: string): Verdict => ({ level: 'problem', message, remedy });

/** A look that throws is a problem, for which `remedy` holds. */
export async function check(
  name: string,
  remedy: string,
  look: () => Promise<Verdict | Verdict[]> | Verdict | Verdict[],
): Promise<Finding[]> {
  try {
    return [await look()].flat().map((verdict) => ({ check: name, ...verdict }));
  } catch (error) {
    return [{ check: name, ...problem(messageOf(error).trim(), remedy) }];
  }
}
