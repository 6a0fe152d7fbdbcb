import type { ModelData, VariableType } from 'highs';

/** A coefficient and its variable. */
export type Term = [coefficient: number, variable: number];

const [CONTINUOUS, INTEGER]: [VariableType, VariableType] = [0, 1];

/** A mixed-integer program to minimise, built up row by row. */
export class Program {
  private readonly columns: { least: number; most: number; cost: number; type: VariableType }[] = [];
  private readonly rows: { least: number; terms: Term[]; most: number }[] = [];

  real(least: number, most: number, cost = 0): number {
    return this.columns.push({ least, most, cost, type: CONTINUOUS }) - 1;
  }

  binary(cost = 0): number {
    return this.columns.push({ least: 0, most: 1, cost, type: INTEGER }) - 1;
  }

  atMost(most: number, ...terms: Term[]): void {
    this.rows.push({ least: -Infinity, terms, most });
  }

  exactly(value: number, ...terms: Term[]): void {
    this.rows.push({ least: value, terms, most: value });
  }

  toModel(): ModelData {
    const { columns, rows } = this;
    const size = { numCols: columns.length, numRows: rows.length };
    const terms = rows.flatMap((row) => row.terms);
    const starts = [0];
    for (const row of rows) starts.push((starts.at(-1) as number) + row.terms.length);
    return {
      ...size,
      colCost: columns.map(({ cost }) => cost),
      colLower: columns.map(({ least }) => least),
      colUpper: columns.map(({ most }) => most),
      integrality: columns.map(({ type }) => type),
      rowLower: rows.map(({ least }) => least),
      rowUpper: rows.map(({ most }) => most),
      matrix: {
        ...size,
        format: 'csr',
        starts,
        indices: terms.map(([, variable]) => variable),
        values: terms.map(([coefficient]) => coefficient),
      },
    };
  }
}
