export interface LogMatch {
  /** Of `text`, in bytes. */
  offset: number;
  /** The line, or of a long one the part around the match. */
  text: string;
}

export interface LogMatches {
  matches: LogMatch[];
  /** Of the whole log so far. */
  size: number;
  /** The cursor that searches on. Null once the end is reached. */
  next: number | null;
}
