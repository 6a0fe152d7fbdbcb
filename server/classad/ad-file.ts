import { Ad, Layout } from './ad';
import type { Expression } from './expression';
import { type PlacedAd, parseIn, parseRecords } from './parser';
import { ClassAdSyntaxError } from './syntax-error';

interface Attribute {
  source: string;
  name: string;
  expression: Expression;
}

const NAME = /^\s*([A-Za-z_]\w*)\s*=/;
const BLANK_OR_COMMENT = /^\s*(#|$)/;
const OLD_SYNTAX = { oldStrings: true };

function parseAttribute(source: string, text: string, offset: number): Attribute {
  const [start, name] = NAME.exec(source) ?? [];
  if (!start || !name) throw new ClassAdSyntaxError('expected a line such as `Memory = 4096`', text, offset);
  try {
    return { source, name, expression: parseIn(OLD_SYNTAX, source.slice(start.length).trimEnd()) };
  } catch (error) {
    if (!(error instanceof ClassAdSyntaxError)) throw error;
    throw new ClassAdSyntaxError(error.reason, text, offset + start.length + error.offset);
  }
}

/** Most lines recur from ad to ad. Each is parsed once, and the ads share its expression. */
function parseLongForm(text: string): PlacedAd[] {
  const ads: PlacedAd[] = [];
  const known = new Map<string, Attribute>();
  // Filled over those of the ad before, which are the best guess for each line.
  const attributes: Attribute[] = [];
  let layout: Layout | undefined;
  let count = 0;
  let first = 0;
  for (let start = 0; start <= text.length + 1; ) {
    const newline = text.indexOf('\n', start);
    const source = text.slice(start, newline < 0 ? text.length : newline);
    const guess = attributes[count];
    let attribute = guess?.source === source ? guess : known.get(source);
    if (!attribute && !BLANK_OR_COMMENT.test(source)) {
      attribute = parseAttribute(source, text, start);
      known.set(source, attribute);
    }
    if (attribute) {
      if (!count) first = start;
      if (attribute.name !== guess?.name) layout = undefined;
      attributes[count++] = attribute;
    } else if (count && !source.includes('#')) {
      attributes.length = count;
      if (layout?.names.length !== count) layout = Layout.of(attributes.map(({ name }) => name));
      const expressions = attributes.map(({ expression }) => expression);
      ads.push({ ad: new Ad(layout, expressions), offset: first });
      count = 0;
    }
    start += source.length + 1;
  }
  return ads;
}

/**
 * Reads ads as `condor_status -long` prints them, with a line `Name = expression` for each attribute and a blank line
 * between ads, or a series of records in brackets. @throws ClassAdSyntaxError
 */
export function parseAds(text: string): PlacedAd[] {
  return /^\s*[[{/]/.test(text) ? parseRecords(text.replace(/^\ufeff/, ' ')) : parseLongForm(text);
}
