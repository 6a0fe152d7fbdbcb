import type { Page } from '../model/views';

/** Reads page after page, until there are no more or it has `most` rows. */
export async function readPages<Row>(
  read: (cursor?: string) => Promise<Page<Row>>,
  most: number = Number.POSITIVE_INFINITY,
): Promise<{ rows: Row[]; hasMore: boolean }> {
  const rows: Row[] = [];
  let cursor: string | undefined;
  do {
    const page = await read(cursor);
    rows.push(...page.rows);
    cursor = page.nextCursor ?? undefined;
  } while (cursor && rows.length < most);
  return { rows: rows.slice(0, most), hasMore: Boolean(cursor) || rows.length > most };
}
