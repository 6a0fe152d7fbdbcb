import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isWithin, layoutOf, locationOf, parentOf } from './places';

const pathOf = (name: fc.Arbitrary<string>, minLength: number) =>
  fc.array(name, { minLength, maxLength: 4 }).map((parts) => `/${parts.join('/')}`);

test('a file URL gives its path back', () => {
  const name = fc.string({ unit: 'grapheme', minLength: 1 }).filter((text) => !/\/|^\.+$/.test(text));
  fc.assert(fc.property(pathOf(name, 1), (path) => locationOf(pathToFileURL(path).href, 'url').file === path));
  expect(locationOf('file:///100% sure', 'url')).toEqual({ file: '/100% sure' });
  expect(locationOf('file:/one/slash', 'url')).toEqual({ file: '/one/slash' });
});

test('every file of a task lies in a mount, and no mount in another', () => {
  const paths = fc.array(pathOf(fc.constantFrom('a', 'b', 'ab'), 2), { maxLength: 4 });
  fc.assert(
    fc.property(paths, paths, paths, (given, made, volumes) => {
      const files = (some: string[]) => some.map((path) => ({ path, url: '/x', content: undefined }));
      const { mounts } = layoutOf({ inputs: files(given), outputs: files(made), volumes, executors: [] });
      expect([...given, ...made, ...volumes].filter((path) => !isWithin(path, mounts))).toEqual([]);
      expect([...mounts].filter((path) => isWithin(parentOf(path), mounts))).toEqual([]);
    }),
  );
});
