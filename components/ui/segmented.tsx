import { RadioGroup } from 'radix-ui';
import type { ReactNode } from 'react';

interface SegmentedProps<Value extends string> {
  label: string;
  value: Value;
  choices: (readonly [value: NoInfer<Value>, label: ReactNode])[];
  onChange(value: NoInfer<Value>): void;
}

export function Segmented<Value extends string>({ label, value, choices, onChange }: SegmentedProps<Value>): ReactNode {
  return (
    <RadioGroup.Root
      aria-label={label}
      value={value}
      onValueChange={(chosen) => onChange(chosen as Value)}
      className="inline-flex max-w-full flex-wrap rounded-md border bg-sunken p-0.5"
    >
      {choices.map(([choice, text]) => (
        <RadioGroup.Item
          key={choice}
          value={choice}
          className="flex h-7 items-center gap-1.5 rounded px-2.5 font-medium whitespace-nowrap text-muted hover:text-ink aria-checked:bg-surface aria-checked:text-ink aria-checked:shadow-sm dark:aria-checked:bg-edge"
        >
          {text}
        </RadioGroup.Item>
      ))}
    </RadioGroup.Root>
  );
}
