// The first header and image of a FITS file.

const CARD = 80;
const BLOCK = 2880;
const LONGEST_TEXT = 68;

export type Cards = Record<string, string | number | undefined>;

const keyOf = (card: string): string => card.slice(0, 8).trim();
const padded = (length: number): number => Math.ceil(length / BLOCK) * BLOCK;

/** Without END. */
function cardsOf(file: Buffer): string[] {
  if (file.toString('latin1', 0, 9) !== 'SIMPLE  =') throw new Error('The image is not a FITS file.');
  const cards: string[] = [];
  for (let at = 0; at + CARD <= file.length; at += CARD) {
    const card = file.toString('latin1', at, at + CARD);
    if (keyOf(card) === 'END') return cards;
    cards.push(card);
  }
  throw new Error("The image's header has no end.");
}

const dataOf = (file: Buffer, cards: string[]): Buffer => file.subarray(padded((cards.length + 1) * CARD));

function readValue(card: string): string | number {
  const [, quoted, bare = ''] = /^ *(?:'((?:[^']|'')*)'|([^/]*))/.exec(card.slice(10)) ?? [];
  if (quoted !== undefined) return quoted.replaceAll("''", "'").trimEnd();
  const number = Number(bare.replace('D', 'E'));
  return bare.trim() && Number.isFinite(number) ? number : bare.trim();
}

export function readHeader(file: Buffer): Cards {
  const valued = cardsOf(file).filter((card) => card.startsWith('= ', 8));
  return Object.fromEntries(valued.map((card) => [keyOf(card), readValue(card)]));
}

function writeCard(key: string, value: string | number): string {
  if (typeof value === 'number') return `${key.padEnd(8)}= ${String(value).toUpperCase().padStart(20)}`.padEnd(CARD);
  // A header is printable ASCII, and a cut must not part a doubled quote.
  const ascii = value
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/[^ -~]/gu, '?');
  const [text = ''] = /^(?:[^']|'')*/.exec(ascii.replaceAll("'", "''").slice(0, LONGEST_TEXT)) ?? [];
  return `${key.padEnd(8)}= '${text.padEnd(8)}'`.padEnd(CARD);
}

/** The same image, with these cards in place of any of their names. */
export function withCards(file: Buffer, changes: Cards): Buffer {
  const cards = cardsOf(file);
  const added = Object.entries(changes).flatMap(([key, value]) => (value === undefined ? [] : writeCard(key, value)));
  const header = [...cards.filter((card) => changes[keyOf(card)] === undefined), ...added, 'END'].join('');
  return Buffer.concat([Buffer.from(header.padEnd(padded(header.length)), 'latin1'), dataOf(file, cards)]);
}

const READERS = new Map<unknown, (data: DataView, at: number) => number>([
  [8, (data, at) => data.getUint8(at)],
  [16, (data, at) => data.getInt16(at * 2)],
  [32, (data, at) => data.getInt32(at * 4)],
  [-32, (data, at) => data.getFloat32(at * 4)],
  [-64, (data, at) => data.getFloat64(at * 8)],
]);

export interface Thumbnail {
  width: number;
  height: number;
  /** Grey levels, from the top row down. */
  data: Uint8Array;
}

/** The first plane, binned to fit a square and stretched so that faint things show. */
export function thumbnailOf(file: Buffer, side: number): Thumbnail {
  const { BITPIX, NAXIS1, NAXIS2 } = readHeader(file);
  const [read, columns, rows] = [READERS.get(BITPIX), Number(NAXIS1), Number(NAXIS2)];
  const data = dataOf(file, cardsOf(file));
  if (!read || !(columns >= 1 && rows >= 1) || data.length < (columns * rows * Math.abs(Number(BITPIX))) / 8) {
    throw new Error('The file does not begin with a whole image.');
  }
  const pixels = new DataView(data.buffer, data.byteOffset, data.length);
  const bin = Math.ceil(Math.max(columns, rows) / side);
  const [width, height] = [Math.ceil(columns / bin), Math.ceil(rows / bin)];
  const means = new Float64Array(width * height).map((_, at) => {
    const [left, bottom] = [(at % width) * bin, (height - 1 - Math.floor(at / width)) * bin];
    const [right, top] = [Math.min(left + bin, columns), Math.min(bottom + bin, rows)];
    let total = 0;
    for (let y = bottom; y < top; y++) for (let x = left; x < right; x++) total += read(pixels, y * columns + x);
    return total / ((right - left) * (top - bottom));
  });
  const sorted = means.filter(Number.isFinite).sort();
  const [black = 0, white = 0] = [0.02, 0.999].map((share) => sorted[Math.floor(share * sorted.length)]);
  const grey = (mean: number): number => 255 * Math.min(1, Math.max(0, (mean - black) / (white - black))) ** 0.7;
  return { width, height, data: new Uint8Array(means.map(grey)) };
}
