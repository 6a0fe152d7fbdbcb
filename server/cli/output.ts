export interface JsonOption {
  json?: boolean;
}

/** With --json the value is all that goes to standard output. */
export function print<Value>({ json }: JsonOption, value: Value, describe: (value: Value) => string): void {
  const text = json ? JSON.stringify(value) : printable(describe(value));
  if (text) process.stdout.write(`${text}\n`);
}

/** For the person at the terminal, never for a script. */
export function tell(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/** Other users choose the names that we show, so none may steer the terminal. */
function printable(text: string): string {
  return text.replace(/(?!\n)\p{Cc}/gu, '?');
}

export type Cell = string | number | null | undefined;

export function table(rows: Cell[][]): string {
  const cells = rows.map((row) => row.map((cell) => String(cell ?? '-').replace(/\s*\n\s*/g, ' ')));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  const line = (row: string[]): string => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ');
  return cells.map((row) => line(row).trimEnd()).join('\n');
}

/** A line for each label that has a value. */
export function facts(values: Record<string, Cell>): string {
  return table(Object.entries(values).filter(([, value]) => (value ?? '') !== ''));
}

export function localTime(time: number | string | null | undefined): string | undefined {
  if (!time) return undefined;
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace('T', ' ');
}
