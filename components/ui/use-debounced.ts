import { useEffect, useState } from 'react';

/** The value as it was when it last stood still for a moment. */
export function useDebounced<Value>(value: Value, milliseconds = 250, initial: Value = value): Value {
  const [settled, setSettled] = useState(initial);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [value, milliseconds]);
  return settled;
}
