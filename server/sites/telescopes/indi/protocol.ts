// INDI's messages: XML elements, one after another, with no root.
import sax from 'sax';

export interface Element {
  tag: string;
  attributes: Record<string, string | undefined>;
  /** Trimmed. */
  text: string;
  children: Element[];
}

export type Values = Record<string, boolean> | Record<string, number> | Record<string, string>;

/** The frame of a 150-megapixel camera, in base64. */
const LONGEST_MESSAGE = 420_000_000;
/** A message has two levels, and text that is not escaped may seem to add some. */
const DEEPEST = 20;

/** Returns what to call with each piece of the stream, which throws if the stream is not INDI. */
export function messageReader(onMessage: (message: Element) => void): (text: string) => void {
  const parser = sax.parser(true);
  parser.write('<indi>');
  const open: Element[] = [];
  let length = 0;
  parser.onopentag = ({ name, attributes }) => {
    const element: Element = { tag: name, attributes: attributes as Element['attributes'], text: '', children: [] };
    open.at(-1)?.children.push(element);
    if (open.push(element) > DEEPEST) throw new Error('It sent something that is not INDI.');
  };
  parser.ontext = (text) => {
    const element = open.at(-1);
    if (element) element.text += text;
  };
  parser.onclosetag = () => {
    const element = open.pop();
    if (!element) return;
    element.text = element.text.trim();
    if (open.length) return;
    length = 0;
    onMessage(element);
  };
  // Drivers leave some text unescaped, which must not cost the connection.
  parser.onerror = () => parser.resume();
  return (text) => {
    length += text.length;
    if (length > LONGEST_MESSAGE) throw new Error('It sent a message that is too long.');
    parser.write(text);
  };
}

/** Decimal, or sexagesimal such as -0:30:00. */
export function readNumber(text: string): number {
  const parts = text.split(/[:; ]+/).map((part) => Math.abs(Number(part || NaN)));
  return (text.startsWith('-') ? -1 : 1) * parts.reduce((total, part, place) => total + part / 60 ** place, 0);
}

const ENTITIES: Record<string, string> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' };
const escaped = (text: string): string => text.replace(/[&<>"']/g, (mark) => `&${ENTITIES[mark]};`);

export function writeCommand(device: string, property: string, values: Values): string {
  const entries = Object.entries<boolean | number | string>(values);
  const type = typeof entries[0]?.[1];
  const kind = type === 'boolean' ? 'Switch' : type === 'number' ? 'Number' : 'Text';
  const members = entries.map(([name, value]) => {
    const text = kind === 'Switch' ? (value ? 'On' : 'Off') : escaped(String(value));
    return `<one${kind} name="${escaped(name)}">${text}</one${kind}>`;
  });
  return `<new${kind}Vector device="${escaped(device)}" name="${escaped(property)}">${members.join('')}</new${kind}Vector>\n`;
}

export function writeQuery(device?: string, property = ''): string {
  const subject = device ? ` device="${escaped(device)}" name="${escaped(property)}"` : '';
  return `<getProperties version="1.7"${subject}/>\n`;
}

export const writeImagesWanted = (device: string): string =>
  `<enableBLOB device="${escaped(device)}">Also</enableBLOB>\n`;
