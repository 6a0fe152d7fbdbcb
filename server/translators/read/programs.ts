/** Those of `programs` that a shell script calls. One that it first looks for is taken to be optional. */
export function calledPrograms(script: string, programs: string[]): string[] {
  const code = script
    .replace(/(^|\s)#.*/gm, '$1')
    // What is printed is no call, unless it is substituted.
    .replace(/\b(?:echo|printf)[ \t](?:"[^"\n]*"|'[^'\n]*'|[^;&|\n])*/g, (text) => (/\$\(|`/.test(text) ? text : ''));
  return programs.filter(
    (name) =>
      new RegExp(String.raw`(?:^|[\s;&|(\`"'=]|bin/)${name}(?![\w./=-])`).test(code) &&
      !new RegExp(String.raw`\b(?:command -v|which|type(?: -[pP])?|hash) ${name}\b`).test(code),
  );
}
