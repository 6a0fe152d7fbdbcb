import { useRouter } from 'next/navigation';
import { useState } from 'react';
import { toast } from 'sonner';

/** What every form that submits work needs. */
export function useSubmitting(): { idempotencyKey: string; onSuccess(job: { id: string }): void } {
  const router = useRouter();
  // If a reply is lost, submitting again finds the job instead of making a second.
  const [idempotencyKey] = useState(() => crypto.getRandomValues(new Uint32Array(4)).join('-'));
  return {
    idempotencyKey,
    onSuccess({ id }) {
      toast.success(`Submitted job ${id}`);
      router.push(`/jobs/${id}`);
    },
  };
}
