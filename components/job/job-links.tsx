import Link from 'next/link';
import type { ReactNode } from 'react';

/** Nothing for an empty list, so that `Facts` leaves its line out. */
export function jobLinks(ids: (string | number)[] = []): ReactNode {
  return (
    ids.length > 0 &&
    ids.map((id) => (
      <Link key={id} href={`/jobs/${id}`} className="link mr-2">
        {id}
      </Link>
    ))
  );
}
