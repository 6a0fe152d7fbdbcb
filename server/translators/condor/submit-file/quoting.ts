// `arguments` and `environment` have a new syntax, in double quotes, and an old one without.

export function splitArguments(text: string): string[] {
  if (text.startsWith('"')) return splitQuoted(text);
  if (/(?<!\\)"/.test(text)) throw new RangeError('write a double quote as \\", or put all the arguments in "..."');
  return text.replaceAll('\\"', '"').split(/\s+/).filter(Boolean);
}

export function splitEnvironment(text: string): [name: string, value: string][] {
  const entries = text.startsWith('"') ? splitQuoted(text) : text.split(';').map((entry) => entry.trimStart());
  return entries.filter(Boolean).map((entry) => {
    const equals = entry.indexOf('=');
    if (equals < 0) throw new RangeError(`"${entry}" is not NAME=value`);
    return [entry.slice(0, equals), entry.slice(equals + 1)];
  });
}

/** Single quotes group, and a quote of either kind is doubled to stand for itself. */
function splitQuoted(text: string): string[] {
  const inner = text.slice(1, -1);
  if (text.length < 2 || !text.endsWith('"') || inner.replaceAll('""', '').includes('"')) {
    throw new RangeError('must end with the closing ", and a double quote inside is written ""');
  }
  if (inner.replace(/[^']/g, '').length % 2) throw new RangeError('a single quote is open');
  const words = inner.replaceAll('""', '"').match(/(?:'[^']*'|[^\s']+)+/g) ?? [];
  return words.map((word) => word.replace(/'((?:[^']+|'')*)'/g, (_, quoted: string) => quoted.replaceAll("''", "'")));
}
