/** `41` is a submission, or its only job; `41.7` is one job of an array. */
export const ID_PATTERN: RegExp = /^[1-9]\d{0,8}(\.\d{1,10})?$/;

export function jobId(submission: number, index?: number): string {
  return index === undefined ? `${submission}` : `${submission}.${index}`;
}

export function submissionOf(id: string): number {
  return Number.parseInt(id, 10);
}

/** An attempt is one slot, counted from 1, of the launch that has this token. */
export function attemptId(token: string, slot: number): string {
  return `${token}.${slot}`;
}
