import type { JobFile } from '../../model/job-file';

/** The observations in a document of another system. */
export interface ImportedRequests {
  /** At least one, each valid for the jobFile schema. */
  jobs: JobFile[];
  /** Sentences for the user: what was left out or assumed. */
  notes: string[];
}

/** What a document says beside its observations. */
export interface Envelope {
  /** When it is written, in milliseconds since 1970. */
  time: number;
  name?: string;
  project?: string;
  /** Is told what the document cannot say. */
  note?: (text: string) => void;
}
