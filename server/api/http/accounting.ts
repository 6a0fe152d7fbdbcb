import { exactMoment } from '../../model/calendar';
import { csvLine } from '../../model/csv';
import { invalid } from '../../model/errors';
import * as field from '../../model/fields';
import { isOperator } from '../../model/rights';
import { REPORTS } from '../../model/sharing-views';
import { type Period, sharesOver } from '../../store/accounting';
import type { Database } from '../../store/database';
import { attemptTable, type Table, usageTable } from '../accounting';
import type { Call } from './route';
import { download } from './streams';

const SHARE_POINTS = 500;

const time = field.wholeNumber(0, Date.UTC(9999, 0));
const reportQuery = field.fields({ by: field.oneOf(REPORTS), from: time.default(0), to: time.optional() });

export function accountingCsv({ db, viewer, query }: Call): Response {
  const { by, from, to = Date.now() } = field.validate(reportQuery, query);
  if (from >= to) throw invalid('to', 'must be later than "from"');
  const period = { from, to };
  const rows =
    by === 'share'
      ? shareTable(db, period)
      : by === 'attempt'
        ? attemptTable(db, period, isOperator(viewer) ? undefined : viewer.id)
        : usageTable(db, period, by);
  return download(`accounting-by-${by}.csv`, encoded(rows), { 'content-type': 'text/csv; charset=utf-8' });
}

async function* shareTable(db: Database, period: Period): Table {
  yield [['time', 'project', 'entitled', 'used']];
  for (const { at, shares } of await sharesOver(db, period, SHARE_POINTS)) {
    yield shares.map(({ project, entitled, used }) => [exactMoment(at), project, entitled, used]);
  }
}

async function* encoded(table: Table): AsyncGenerator<Uint8Array> {
  for await (const rows of table) yield Buffer.from(rows.map(csvLine).join(''));
}
