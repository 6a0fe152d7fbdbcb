export type CsvCell = string | number | null | undefined;

/** A spreadsheet would take these for the start of a formula, also after white space. */
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r\n'])/;

/** As RFC 4180 has it. Text is always quoted, and gets an apostrophe in front if it could run as a formula. */
export function csvLine(cells: CsvCell[]): string {
  const quoted = (text: string): string => `"${FORMULA.test(text) ? "'" : ''}${text.replaceAll('"', '""')}"`;
  return `${cells.map((cell) => (typeof cell === 'string' ? quoted(cell) : (cell ?? ''))).join()}\r\n`;
}
