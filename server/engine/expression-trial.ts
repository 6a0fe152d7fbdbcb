// What the expression editor shows.
import type { Broker } from '../broker/broker';
import { jobAd } from '../broker/checks';
import { parsed } from '../broker/expressions';
import { Allowance, evaluate, printValue, references } from '../classad';
import type { ExpressionTrial } from '../model/expression-trial';
import type { JobSpec } from '../model/job';
import type { Viewer } from '../model/views';

const MOST_ROWS = 50;
const MOST_ATTRIBUTES = 12;
const LONGEST_VALUE = 200;

export function tryExpressions(broker: Broker, user: Viewer, spec: JobSpec, now: number): ExpressionTrial {
  const matches = broker.matchExpression(user.id, spec, now);
  const shown = matches.slice(0, MOST_ROWS);
  const read = [spec.requirements, spec.rank].flatMap((text) => (text ? references(parsed(text)) : []));
  const attributes = [...new Map(read.map((name) => [name.toLowerCase(), name])).values()].slice(0, MOST_ATTRIBUTES);
  const job = jobAd(spec, user);
  const options = { now, allowance: new Allowance() };
  return {
    targets: matches.length,
    matching: matches.filter((match) => match.matches).length,
    attributes,
    rows: shown.map(({ ad, ...row }) => ({
      ...row,
      values: attributes.map((name) => printValue(evaluate(parsed(name), job, ad, options)).slice(0, LONGEST_VALUE)),
    })),
    offered: [...new Set(shown.flatMap(({ ad }) => ad.layout.names))].sort(),
  };
}
