// The text in the workflow editor, and what it says.

import { parseDocument } from 'yaml';
import type { Read } from '@/server/model/document';
import { messageOf } from '@/server/model/errors';
import type { StoredFile } from '@/server/model/job';
import { groupBy } from '@/server/model/lists';
import type { TaskSpec, WorkflowSpec } from '@/server/model/workflow';
import { readWorkflow, type WorkflowFile } from '@/server/model/workflow-file';
import { providesFor } from '../submit/import-job';

export interface Draft {
  read?: Read<WorkflowSpec, WorkflowFile>;
  error?: string;
}

export function readDraft(text: string): Draft {
  try {
    return text.trim() ? { read: readWorkflow(text) } : {};
  } catch (error) {
    return { error: messageOf(error) };
  }
}

/** Keeps the comments and the order. Throws if the text is not YAML with a mapping at that place. */
export function withValue(text: string, path: string[], value: unknown): string {
  const document = parseDocument(text, { schema: 'failsafe' });
  if (document.get('tasks') === '') document.delete('tasks');
  document.setIn(path, value);
  return document.toString({ lineWidth: 0 });
}

/** Each task gets those of the attached files that it names. */
export function inputsByTask(tasks: TaskSpec[], attached: StoredFile[]): { tasks: string[]; files: StoredFile[] }[] {
  const needy = tasks.filter(({ spec }) => spec.inputs.length);
  return Array.from(groupBy(needy, ({ spec }) => JSON.stringify(spec.inputs)).values(), (alike) => {
    const tests = alike[0]?.spec.inputs.map(providesFor) ?? [];
    return {
      tasks: alike.map(({ name }) => name),
      files: attached.filter(({ path }) => tests.some((provides) => provides(path))),
    };
  });
}
