/** `41` is a submission, or its only job; `41.7` is a job of an array; `41.add` a task, and `41.add.7` a job of one. */
export const ID_PATTERN: RegExp = /^[1-9]\d{0,8}(\.\w[\w-]{0,99}(\.\d{1,10})?)?$/;
export const TASK_PATTERN: RegExp = /^\w[\w-]{0,99}$/;

/** Of a stored file: its SHA-256. */
export const HASH: RegExp = /^[0-9a-f]{64}$/;

/** `whole` is a submission or a task. */
export function jobId(whole: number | string, index?: number): string {
  return index === undefined ? `${whole}` : `${whole}.${index}`;
}

export function taskId(submission: number, name: string): string {
  return `${submission}.${name}`;
}

/** The name in the id of a task, or of one of its jobs. */
export function taskName(id: string): string {
  return id.split('.')[1] ?? '';
}

/** The id itself, then those of the task and the submission that hold it. */
export function lineageOf(id: string): string[] {
  const parts = id.split('.');
  return parts.map((_, dropped) => parts.slice(0, parts.length - dropped).join('.'));
}

export function submissionOf(id: string): number {
  return Number.parseInt(id, 10);
}

/** An attempt is one slot, counted from 1, of the launch that has this token. */
export function attemptId(token: string, slot: number): string {
  return `${token}.${slot}`;
}
