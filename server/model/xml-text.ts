import { invalid } from './errors';

/** UTF-8, unless it is XML that declares another encoding or begins as UTF-16 does. */
export function decodeXml(bytes: Uint8Array): string {
  const head = String.fromCharCode(...bytes.subarray(0, 200));
  const declared = /^\s*<\?xml[^>]*\sencoding\s*=\s*["'](?!utf-?(?:8|16))([\w.:-]+)/i.exec(head)?.[1];
  const wide = head.startsWith('\xff\xfe<\0') ? 'utf-16le' : head.startsWith('\xfe\xff\0<') ? 'utf-16be' : undefined;
  try {
    return new TextDecoder(wide ?? declared).decode(bytes);
  } catch {
    throw invalid('', `the encoding ${declared} is not known; save it as UTF-8`, { line: 1 });
  }
}
