import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { TASK_PATTERN } from '@/server/model/ids';
import type { TaskFile } from '@/server/model/workflow-file';
import { Button } from '../ui/button';
import { Card } from '../ui/card';
import { FieldRow, Input, TextArea } from '../ui/field';

const EMPTY = { name: '', script: '', after: '', inputs: '', outputs: '', estimate: '', cpus: '', memory: '' };

function listIn(text: string): string[] | undefined {
  const items = text.split(',').flatMap((item) => item.trim() || []);
  return items.length ? items : undefined;
}

/** Writes a task into the file, for those who would rather not type YAML. */
export function TaskForm({ names, onAdd }: { names: string[]; onAdd(name: string, task: TaskFile): void }): ReactNode {
  const [draft, setDraft] = useState(EMPTY);
  const field = (key: keyof typeof EMPTY) => ({
    value: draft[key],
    onChange: ({ target }: { target: { value: string } }) => setDraft({ ...draft, [key]: target.value }),
  });
  const name = draft.name.trim();
  const error = names.includes(name)
    ? 'Another task has this name'
    : name && !TASK_PATTERN.test(name)
      ? 'Use letters, digits, _ and -'
      : undefined;

  function add(): void {
    const [estimate, cpus, memory] = [draft.estimate, draft.cpus, draft.memory].map((text) => text.trim() || undefined);
    const [after, inputs, outputs] = [draft.after, draft.inputs, draft.outputs].map(listIn);
    onAdd(name, { script: draft.script, after, inputs, outputs, estimate, cpus, memory });
    setDraft(EMPTY);
  }

  return (
    <Card title="Add a task">
      <FieldRow>
        <Input label="Task name" placeholder="add" error={error} {...field('name')} />
        <Input label="After" hint="Tasks, with commas between" suggestions={names.slice(-100)} {...field('after')} />
      </FieldRow>
      <TextArea label="Script" {...field('script')} />
      <FieldRow>
        <Input label="Inputs" hint="From the input files" mono {...field('inputs')} />
        <Input label="Outputs" hint="They reach the tasks after it" mono {...field('outputs')} />
      </FieldRow>
      <FieldRow>
        <Input label="Estimate" hint="Such as 10m" {...field('estimate')} />
        <Input label="Cpus" placeholder="1" inputMode="numeric" {...field('cpus')} />
        <Input label="Memory" hint="Such as 8G" {...field('memory')} />
      </FieldRow>
      <Button icon={Plus} disabled={!name || Boolean(error) || !draft.script.trim()} onClick={add}>
        Add task
      </Button>
    </Card>
  );
}
