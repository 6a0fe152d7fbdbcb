import { CloudAlert, RotateCw, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { codeOf } from '../api';
import { Button, LinkButton } from './button';
import { Empty } from './empty';

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: { message: string } | null; refetch(): unknown };
  children(data: Data): ReactNode;
}

/** A query's data, or why there is none yet. Data that was once loaded stays while the server is away. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>): ReactNode {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <Failure error={query.error} onRetry={() => query.refetch()} /> : <Skeleton />;
}

export function Failure({ error, onRetry }: { error: { message: string }; onRetry(): void }): ReactNode {
  // Trying again would give the same answer.
  if (['NOT_FOUND', 'FORBIDDEN'].includes(codeOf(error) ?? '')) {
    return (
      <Empty icon={SearchX} title={error.message} action={<LinkButton href="/">Go to the overview</LinkButton>}>
        Check the address, or ask whoever gave it to you.
      </Empty>
    );
  }
  const again = (
    <Button icon={RotateCw} onClick={onRetry}>
      Try again
    </Button>
  );
  return (
    <Empty icon={CloudAlert} title="This could not be loaded" action={again}>
      {error.message}
    </Empty>
  );
}

export function Skeleton(): ReactNode {
  return (
    <div
      role="status"
      aria-label="Loading"
      className="space-y-3 p-4 *:h-4 *:rounded *:bg-line motion-safe:animate-pulse"
    >
      <div className="w-2/5" />
      <div className="w-4/5" />
      <div className="w-3/5" />
    </div>
  );
}
