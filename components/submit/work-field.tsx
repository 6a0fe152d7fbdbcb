import { type ReactNode, useState } from 'react';
import type { JobFile } from '@/server/model/job-file';
import type { Form } from '../form/use-form';
import { Button } from '../ui/button';
import { Checkbox, TextArea } from '../ui/field';
import { Notice } from '../ui/notice';
import { DropZone } from './drop-zone';
import { describesJob } from './import-job';
import type { PickedFile } from './picked-files';

interface WorkFieldProps {
  form: Form<JobFile>;
  /** Whether the text could be read. */
  onText(text: string): boolean;
  onFiles(files: PickedFile[]): void;
}

const comments = (script: string): string => String(script.match(/^#.*/gm));

/** The script or the command: one field, whose text moves with the choice. */
export function WorkField({ form, onText, onFiles }: WorkFieldProps): ReactNode {
  const [preferred, setPreferred] = useState(false);
  const isCommand = Boolean(form.field('command').value) || (preferred && !form.field('script').value);
  const { value, error, onChange } = form.field(isCommand ? 'command' : 'script');
  // An imported script keeps its directives, as comments.
  const unread = describesJob(value) && !(form.start.origin && comments(value) === comments(String(form.start.script)));
  return (
    <div className="space-y-2">
      <DropZone onFiles={onFiles}>
        <TextArea
          label={isCommand ? 'Command' : 'Script'}
          rows={isCommand ? 2 : 6}
          placeholder={isCommand ? 'python3 fit.py --band r' : 'echo "Hello from $(hostname)"'}
          hint={
            isCommand
              ? 'A program and its arguments. Quotes group words; nothing is expanded.'
              : 'Shell text. Or paste or drop a Slurm, PBS, Grid Engine or HTCondor script, or a job.yaml.'
          }
          value={value}
          error={error ?? form.field('command').error}
          onChange={onChange}
          onPaste={(event) => {
            const { selectionStart, selectionEnd } = event.currentTarget;
            const text = event.clipboardData.getData('text');
            const replacesAll = !(value.slice(0, selectionStart) + value.slice(selectionEnd)).trim();
            if (replacesAll && describesJob(text) && onText(text)) event.preventDefault();
          }}
        />
      </DropZone>
      {unread && (
        <Notice tone="warn" action={<Button onClick={() => onText(value)}>Read them</Button>}>
          This text has directives or fields of its own. They take effect only once they are read into the form.
        </Notice>
      )}
      <Checkbox
        label="Run it as one command, without a shell"
        checked={isCommand}
        onChange={() => {
          setPreferred(!isCommand);
          form.type(isCommand ? { script: value, command: '' } : { command: value, script: '' });
        }}
      />
    </div>
  );
}
