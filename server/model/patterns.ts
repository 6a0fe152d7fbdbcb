import { RE2JS } from 're2js';

/** Tests one name of a path. */
type Step = ((name: string) => boolean) | '**';

/**
 * Whether a path, or a directory that holds it, matches a pattern. `*`, `?` and `[...]` are the shell's, `**` spans
 * directories, and none of them matches a leading dot. A name also matches itself, whatever characters it holds.
 */
export function matcherOf(pattern: string): (path: string) => boolean {
  const parts = pattern === '.' ? [] : pattern.split('/');
  const steps = parts.filter((part, at) => part !== '**' || parts[at - 1] !== '**').map(stepOf);
  const skipping = (at: number): number[] => (steps[at] === '**' ? [at, at + 1] : [at]);
  return (path) => {
    let reached = new Set(skipping(0));
    for (const name of path.split('/')) {
      if (!reached.size || reached.has(steps.length)) break;
      const next = [...reached].flatMap((at) => {
        const step = steps[at];
        if (step === '**') return name.startsWith('.') ? [] : [at];
        return step?.(name) ? [at + 1] : [];
      });
      reached = new Set(next.flatMap(skipping));
    }
    return reached.has(steps.length);
  };
}

function stepOf(part: string): Step {
  if (part === '**') return part;
  const expression = compiled(part);
  return (name) => name === part || ((part.startsWith('.') || !name.startsWith('.')) && !!expression?.matches(name));
}

/** On a linear-time engine, since both the pattern and the names are a user's. */
function compiled(part: string): RE2JS | undefined {
  const source = part.replace(/\[([!^]?)(\]?(?:\[:\w+:\]|[^\]])*)\]|\\?./gsu, (token, negated, members) => {
    if (members) return `[${negated && '^'}${members.replace(/\\|^\]/g, '\\$&')}]`;
    if (token === '*') return '.*';
    return token === '?' ? '.' : RE2JS.quote(token.replace(/^\\(?=.)/s, ''));
  });
  try {
    return RE2JS.compile(source, RE2JS.DOTALL);
  } catch {
    // Such as [z-a], which matches nothing in the shell either.
    return undefined;
  }
}
