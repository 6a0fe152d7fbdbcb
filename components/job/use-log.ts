import { useEffect, useState } from 'react';
import { messageOf } from '@/server/model/errors';
import { KiB } from '@/server/model/units';
import { fetchBytes } from '../api';

export interface LogPart {
  bytes: Uint8Array;
  offset: number;
  /** Of the whole log so far. */
  size: number;
  /** Whether the log can grow no more. */
  complete: boolean;
}

export const PART_BYTES: number = 128 * KiB;
const POLL_MILLISECONDS = 2000;

/** A negative offset counts from the end. */
export async function readLog(url: string, offset: number, signal: AbortSignal): Promise<LogPart> {
  const response = await fetchBytes(`${url}&offset=${offset}&length=${PART_BYTES}`, signal);
  return {
    bytes: new Uint8Array(await response.arrayBuffer()),
    offset: Number(response.headers.get('X-Log-Offset')),
    size: Number(response.headers.get('X-Log-Size')),
    complete: response.headers.get('X-Log-Complete') === 'true',
  };
}

export const endOf = ({ offset, bytes }: LogPart): number => offset + bytes.length;

export interface Tail {
  part?: LogPart;
  error?: string;
}

/** The end of the log at this address, kept up to date until it is complete. */
export function useTail(url: string): Tail {
  const [tail, setTail] = useState<Tail>({});
  useEffect(() => {
    const control = new AbortController();
    void follow(url, setTail, control.signal);
    return () => control.abort();
  }, [url]);
  return tail;
}

async function readOn(url: string, old: LogPart | undefined, signal: AbortSignal): Promise<LogPart> {
  const more = old && (await readLog(url, endOf(old), signal));
  // A job that writes faster than this reads is picked up again at its end.
  if (!more || endOf(more) < more.size) return readLog(url, -PART_BYTES, signal);
  if (more.offset !== endOf(old)) return more.complete ? readLog(url, -PART_BYTES, signal) : old;
  const joined = new Uint8Array(old.bytes.length + more.bytes.length);
  joined.set(old.bytes);
  joined.set(more.bytes, old.bytes.length);
  const bytes = joined.subarray(-PART_BYTES);
  return { ...more, bytes, offset: endOf(more) - bytes.length };
}

async function follow(url: string, show: (tail: Tail) => void, signal: AbortSignal): Promise<void> {
  let tail: Tail = {};
  while (!signal.aborted && !tail.part?.complete) {
    try {
      tail = { part: await readOn(url, tail.part, signal) };
    } catch (error) {
      tail = { ...tail, error: messageOf(error) };
    }
    if (!signal.aborted) show(tail);
    // Each read goes to the resource, so a hidden tab makes none.
    do await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    while (document.hidden && !signal.aborted);
  }
}
