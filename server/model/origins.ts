import { invalid } from './errors';

export const isUrl = (text: string): boolean => /^https?:\/\//i.test(text) && URL.canParse(text);

/** Reads GRIDBROKER_ORIGIN, a list with commas. */
export function parseOrigins(list = ''): URL[] {
  return list
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((origin) => {
      if (isUrl(origin)) return new URL(origin);
      throw invalid('GRIDBROKER_ORIGIN', `"${origin}" is not an address such as https://grid.example.org`);
    });
}
