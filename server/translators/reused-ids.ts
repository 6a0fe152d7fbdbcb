// A scheduler that loses its state, or whose numbers wrap, gives a job's id to another. `status` can tell; `qdel` cannot.
import type { BatchTranslator, Translator } from './translator';

/** For a system whose commands take only ids: they are given only those that it lists, just then, as the task's own live job. */
export function checkingIds(translator: BatchTranslator): BatchTranslator {
  const checked = (control: Translator['cancel']): Translator['cancel'] =>
    function* (tasks, settings) {
      const statuses = yield* translator.status(tasks, settings);
      const live = tasks.filter(({ id }) => !['gone', 'ended'].includes(statuses.get(id)?.state ?? 'gone'));
      if (live.length) yield* control(live, settings);
    };
  const { cancel, hold, release } = translator;
  return { ...translator, cancel: checked(cancel), hold: checked(hold), release: checked(release) };
}
