export const VARIABLE: RegExp = /^[A-Za-z_]\w*$/;
export const VARIABLE_NAME = 'a variable name of letters, digits and _';

/** A shell refuses, ignores or changes a value given to one of these, so they go to the command directly. */
export const isShellOwn = (name: string): boolean =>
  /^(BASH\w*|E?UID|PPID|GROUPS|S?RANDOM|SECONDS|EPOCH(SECONDS|REALTIME)|LINENO|SHELLOPTS|SHLVL|OPTIND|IFS|PS1|_|gb_\w*)$/.test(
    name,
  );

/** A value as it is typed among others. Double quotes keep outer spaces and line breaks. */
export function unquoted(typed: string): string {
  const text = typed.trim();
  if (!/^".*"$/s.test(text)) return text;
  try {
    return JSON.parse(text);
  } catch {
    throw new RangeError(`${text} is not well quoted: inside quotes, write \\" for " and \\\\ for \\`);
  }
}
