import * as field from '../../model/fields';
import { historyPeriod, historySwf } from '../simulations/history';
import type { Call } from './route';
import { download } from './streams';

export async function historyFile({ db, viewer, query }: Call): Promise<Response> {
  const content = await historySwf(db, viewer, field.validate(historyPeriod, query));
  return download('history.swf', content, { 'content-type': 'text/plain; charset=utf-8' });
}
