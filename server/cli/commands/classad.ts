import { createInterface } from 'node:readline';
import {
  answer,
  type Case,
  ClassAdSyntaxError,
  type EvaluationOptions,
  evaluate,
  makeAd,
  parseAd,
  parseExpression,
  printValue,
  toJson,
} from '../../classad';
import { invalid } from '../../model/errors';

interface Options {
  jsonl?: boolean;
  my?: string;
  target?: string;
  json?: boolean;
}

const surroundings = (): EvaluationOptions => ({ now: Date.now(), random: Math.random });

function parsed<T>(path: string, text: string, parse: (text: string) => T): T {
  try {
    return parse(text);
  } catch (error) {
    throw error instanceof ClassAdSyntaxError ? invalid(path, error.message) : error;
  }
}

function readCase(text: string, line: number): Case {
  try {
    const { expr, my, target } = JSON.parse(text);
    if ([expr, my ?? '', target ?? ''].every((field) => typeof field === 'string')) return { expr, my, target };
  } catch {
    // Reported below, like any other line that is not a case.
  }
  const message = 'expected JSON such as {"expr": "a + 1", "my": "[a = 1]"}, where expr, my and target are strings';
  throw invalid('', message, { line });
}

async function evaluateLines(defaults: Options): Promise<void> {
  let line = 0;
  for await (const text of createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY })) {
    line++;
    if (!text.trim()) continue;
    const { expr, my, target } = readCase(text.trim(), line);
    const result = answer({ expr, my: my ?? defaults.my, target: target ?? defaults.target }, surroundings());
    process.stdout.write(`${JSON.stringify(result)}\n`);
  }
}

export async function evaluateCommand(expression: string | undefined, options: Options): Promise<void> {
  if ((expression === undefined) !== Boolean(options.jsonl)) {
    throw invalid('', 'give either an expression or --jsonl, to read cases from standard input');
  }
  const my = options.my === undefined ? makeAd({}) : parsed('--my', options.my, parseAd);
  const target = options.target === undefined ? undefined : parsed('--target', options.target, parseAd);
  if (expression === undefined) return evaluateLines(options);
  const value = evaluate(parsed('expression', expression, parseExpression), my, target, surroundings());
  console.log(options.json ? JSON.stringify(toJson(value, surroundings())) : printValue(value));
}
