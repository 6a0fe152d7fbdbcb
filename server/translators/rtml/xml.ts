import sax from 'sax';
import { type InputError, invalid } from '../../model/errors';
import { LIMITS } from '../../model/limits';
import { formatSize } from '../../model/units';

export const DEEPEST = 40;

/** Names are without their namespace's prefix. */
export interface Element {
  name: string;
  attributes: Record<string, string | undefined>;
  children: Element[];
  /** Its own, without that of its children, and with white space collapsed. */
  text: string;
  line: number;
}

/** Fetches nothing that the document names, and expands no entity but XML's own five. */
function parseXml(text: string): Element {
  const refuse = (message: string, line?: number): never => {
    throw invalid('', message, { line });
  };
  if (text.length > LIMITS.documentBytes) refuse(`is larger than ${formatSize(LIMITS.documentBytes)}`);
  const parser = sax.parser(true, { position: true, strictEntities: true } as sax.SAXOptions);
  const refuseHere = (message: string): never => refuse(message, parser.line + 1);
  const top: Element = { name: '', attributes: {}, children: [], text: '', line: 1 };
  const open = [top];
  const current = (): Element => open.at(-1) ?? top;

  parser.onerror = ({ message }) => refuseHere(`malformed XML: ${message.split('\n')[0]}`);
  parser.ondoctype = (declarations) => {
    if (/<!ENTITY/i.test(declarations))
      refuseHere('defines entities of its own, which is not allowed; write their text in place');
  };
  parser.onopentag = ({ name, attributes }) => {
    if (open.length > DEEPEST) refuseHere(`is nested more than ${DEEPEST} deep`);
    if (open.length === 1 && top.children.length > 0) refuseHere('malformed XML: a second root element');
    const trimmed = Object.entries(attributes).map(([key, value]) => [key, String(value).trim() || undefined]);
    const element = {
      name: name.replace(/^.*:/, ''),
      attributes: Object.fromEntries(trimmed),
      children: [],
      text: '',
      line: parser.line + 1,
    };
    current().children.push(element);
    open.push(element);
  };
  parser.ontext = parser.oncdata = (more) => {
    current().text += more;
  };
  parser.onclosetag = () => {
    current().text = current().text.replace(/\s+/g, ' ').trim();
    open.pop();
  };
  parser.write(text.replace(/\r\n?/g, '\n')).close();
  return top.children[0] ?? refuse('holds no XML element');
}

export const childOf = (element: Element | undefined, name: string): Element | undefined =>
  element?.children.find((child) => child.name === name);

export const textOf = (element: Element | undefined, name: string): string | undefined =>
  childOf(element, name)?.text || undefined;

export const descendantsOf = ({ children }: Element): Element[] =>
  children.flatMap((child) => [child, ...descendantsOf(child)]);

export interface RtmlDocument {
  root: Element;
  version: string;
  /** `type` in version 2, `mode` in version 3. */
  kind: string;
}

export function parseRtml(text: string): RtmlDocument {
  const root = parseXml(text);
  const { version = '', type, mode } = root.attributes;
  const refuse = (message: string): InputError => invalid('', message, { line: root.line });
  if (root.name !== 'RTML') throw refuse(`is XML, but not RTML: it begins with <${root.name}>`);
  if (!/^(2\.[12]|3\.\d+[a-z]?)$/.test(version)) {
    throw refuse(`${version ? `is RTML ${version}` : 'gives no RTML version'}; versions 2.1, 2.2 and 3 are read`);
  }
  return { root, version, kind: (mode ?? type ?? 'request').toLowerCase() };
}
