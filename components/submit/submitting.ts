import { useRouter } from 'next/navigation';
import { useState } from 'react';
import { toast } from 'sonner';

/** If a reply is lost, submitting again with the same key finds the job instead of making a second. */
export function useIdempotencyKey(): string {
  return useState(() => crypto.getRandomValues(new Uint32Array(4)).join('-'))[0];
}

/** What every form that submits work needs. */
export function useSubmitting(): { idempotencyKey: string; onSuccess(job: { id: string }): void } {
  const router = useRouter();
  const idempotencyKey = useIdempotencyKey();
  return {
    idempotencyKey,
    onSuccess({ id }) {
      toast.success(`Submitted job ${id}`);
      router.push(`/jobs/${id}`);
    },
  };
}
