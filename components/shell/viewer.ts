import { type Context, createContext, use } from 'react';
import { isAdmin, isOperator } from '@/server/model/rights';
import type { Viewer } from '@/server/model/views';

export const ViewerContext: Context<Viewer | undefined> = createContext<Viewer | undefined>(undefined);

/** Who is signed in. It decides only what is offered: the server authorises every call. */
export function useViewer(): Viewer & { isAdmin: boolean; isOperator: boolean } {
  const viewer = use(ViewerContext);
  if (!viewer) throw new Error('useViewer needs the Shell around it');
  return { ...viewer, isAdmin: isAdmin(viewer), isOperator: isOperator(viewer) };
}
