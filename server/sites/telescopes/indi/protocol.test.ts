import fc from 'fast-check';
import { expect, it } from 'vitest';
import { type Element, messageReader, readNumber, writeCommand } from './protocol';

it('reads back any text, wherever the stream is cut', () => {
  const text = fc.string({ unit: fc.constantFrom(...'<>&"\'/=;a é') }).map((text) => text.trim());
  fc.assert(
    fc.property(fc.array(fc.tuple(text, text)), fc.integer({ min: 1, max: 50 }), (pairs, size) => {
      const stream = pairs.map(([device, value]) => writeCommand(device, 'NAME', { MEMBER: value })).join('');
      const messages: Element[] = [];
      const read = messageReader((message) => messages.push(message));
      for (let at = 0; at < stream.length; at += size) read(stream.slice(at, at + size));
      expect(messages.map(({ attributes, children }) => [attributes.device, children[0]!.text])).toEqual(pairs);
    }),
  );
});

it('goes on after text that a driver has left unescaped', () => {
  const tags: string[] = [];
  messageReader(({ tag }) => tags.push(tag))('<message message="RA & DEC"/><delProperty device="Camera"/>');
  expect(tags).toEqual(['message', 'delProperty']);
});

it('reads decimal and sexagesimal numbers', () =>
  expect(['-0:30:00', '12 30', '1e-3', '-5.5', ''].map(readNumber)).toEqual([-0.5, 12.5, 0.001, -5.5, NaN]));
