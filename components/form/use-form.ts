import { type ChangeEvent, useMemo, useState } from 'react';
import { flag } from '@/server/model/fields';
import { type Draft, type FormShape, readDraft, textOf } from './draft';

interface TextBinding {
  value: string;
  error?: string;
  onChange(event: { target: { value: string } }): void;
}

export interface Form<Input> {
  input: Input;
  /** As it was loaded. */
  start: Input;
  /** Props for the control that edits this path. */
  field(path: string): TextBinding;
  checkbox(
    path: string,
    byDefault?: boolean,
  ): { checked: boolean; onChange(event: ChangeEvent<HTMLInputElement>): void };
  /** Whether any of these paths has text or a message, so that a folded section must open. */
  uses(...paths: string[]): boolean;
  type(texts: Record<string, string>): void;
  load(input: Input): void;
  /** Whether all is well. If not, fields that were left empty now show their messages too. */
  check(): boolean;
}

/** Validates as the user types, with the schema that the server uses. */
export function useForm<Value, Input>(shape: FormShape<Value, Input>, start: Input): Form<Input> {
  const [draft, setDraft] = useState<Draft<Input>>({ start, typed: {} });
  const [checked, setChecked] = useState(false);
  const { input, problems } = useMemo(() => readDraft(shape, draft), [shape, draft]);

  const type = (texts: Record<string, string>): void =>
    setDraft((old) => ({ ...old, typed: { ...old.typed, ...texts } }));

  function field(path: string): TextBinding {
    const value = textOf(shape, draft, path);
    // A problem may lie in a part of the field, as in "env.BAND", or in the mapping that holds it.
    const problem = problems.find(({ path: place }) => within(place, path) || (value && within(path, place)));
    const key = problem?.path.slice(path.length + 1);
    const message = key && Number.isNaN(Number(key)) ? `${key} ${problem?.message}` : problem?.message;
    return {
      value,
      error: value || checked ? message : undefined,
      onChange: (event) => type({ [path]: event.target.value }),
    };
  }

  return {
    input,
    start: draft.start,
    field,
    type,
    checkbox: (path, byDefault = false) => ({
      checked: flag.safeParse(field(path).value).data ?? byDefault,
      onChange: ({ target }) => type({ [path]: target.checked === byDefault ? '' : String(target.checked) }),
    }),
    uses: (...paths) => paths.map(field).some(({ value, error }) => value || error),
    load: (loaded) => setDraft({ start: loaded, typed: {} }),
    check() {
      setChecked(true);
      if (problems.length) requestAnimationFrame(focusFirstProblem);
      return !problems.length;
    },
  };
}

const within = (inner: string, outer: string): boolean => `${inner}.`.startsWith(`${outer}.`);

export function focusFirstProblem(): void {
  const control = document.querySelector<HTMLElement>('[aria-invalid="true"]');
  control?.closest('details')?.setAttribute('open', '');
  control?.focus();
}
