import clsx from 'clsx';
import { type ComponentProps, type ReactNode, useId } from 'react';

export interface FieldProps {
  label: string;
  hint?: ReactNode;
  error?: string;
  className?: string;
}

interface ControlProps {
  id: string;
  'aria-invalid': boolean;
  'aria-describedby': string;
}

function Field({
  label,
  hint,
  error,
  className,
  children,
}: FieldProps & { children(control: ControlProps): ReactNode }): ReactNode {
  const id = useId();
  // A parser's message has a caret under the place, which lines up only in a fixed-width font.
  const errorClass = clsx(
    'text-bad',
    error?.endsWith('^') ? 'overflow-x-auto font-mono whitespace-pre' : 'whitespace-pre-wrap',
  );
  return (
    <div className={clsx('min-w-0', className)}>
      <label htmlFor={id} className="mb-1 block font-medium">
        {label}
      </label>
      {children({ id, 'aria-invalid': Boolean(error), 'aria-describedby': `${id}-note` })}
      <p
        id={`${id}-note`}
        className={clsx('mt-1 text-xs wrap-anywhere empty:hidden', error ? errorClass : 'text-muted')}
      >
        {error ?? hint}
      </p>
    </div>
  );
}

const LITERAL = { autoComplete: 'off', autoCapitalize: 'off', spellCheck: false } as const;

type InputProps = FieldProps & ComponentProps<'input'> & { mono?: boolean; suggestions?: string[] };

export function Input({ label, hint, error, className, mono, suggestions, ...rest }: InputProps): ReactNode {
  return (
    <Field {...{ label, hint, error, className }}>
      {(control) => (
        <>
          <input
            className={clsx('control h-8.5', mono && 'font-mono text-[13px]')}
            list={suggestions && `${control.id}-list`}
            {...LITERAL}
            {...control}
            {...rest}
          />
          {suggestions && (
            <datalist id={`${control.id}-list`}>
              {suggestions.map((value) => (
                <option key={value} value={value} />
              ))}
            </datalist>
          )}
        </>
      )}
    </Field>
  );
}

export function TextArea({
  label,
  hint,
  error,
  className,
  rows = 2,
  ...rest
}: FieldProps & ComponentProps<'textarea'>): ReactNode {
  return (
    <Field {...{ label, hint, error, className }}>
      {(control) => (
        <textarea
          className="control block field-sizing-content max-h-120 font-mono text-[13px] leading-5"
          style={{ minHeight: rows * 20 + 14 }}
          rows={rows}
          {...LITERAL}
          {...control}
          {...rest}
        />
      )}
    </Field>
  );
}

/** Values and their labels, in order. */
export type Choices = (readonly [value: string, label: string])[];

export function Options({ choices }: { choices: Choices }): ReactNode {
  return choices.map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));
}

export function Select({
  label,
  hint,
  error,
  className,
  choices,
  ...rest
}: FieldProps & ComponentProps<'select'> & { choices: Choices }): ReactNode {
  return (
    <Field {...{ label, hint, error, className }}>
      {(control) => (
        <select className="control h-8.5" {...control} {...rest}>
          <Options choices={choices} />
        </select>
      )}
    </Field>
  );
}

export function Checkbox({
  label,
  hint,
  className,
  ...rest
}: Omit<FieldProps, 'error'> & ComponentProps<'input'>): ReactNode {
  return (
    <label className={clsx('flex gap-2', className)}>
      <input type="checkbox" className="mt-0.5" {...rest} />
      <span>
        <span className="font-medium">{label}</span>
        {hint && <span className="block text-xs text-muted">{hint}</span>}
      </span>
    </label>
  );
}

/** Side by side where there is room. */
export function FieldRow({ children }: { children: ReactNode }): ReactNode {
  return <div className="grid gap-4 sm:auto-cols-fr sm:grid-flow-col">{children}</div>;
}
