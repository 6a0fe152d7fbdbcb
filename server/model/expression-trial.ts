/** How a job's requirements and rank fare on the targets that its owner may use. */
export interface ExpressionTrial {
  targets: number;
  matching: number;
  /** What the two expressions read, as written there. */
  attributes: string[];
  /** The best few. `values` are those of `attributes`, as ClassAd text. */
  rows: { resource: string; target: string; matches: boolean; rank: number; values: string[] }[];
  /** The names of the attributes that those targets have. */
  offered: string[];
}
