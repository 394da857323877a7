import { useMutation } from '@tanstack/react-query';
import { useEffect } from 'react';
import type { ScoreValue } from '../../../../functions/src/core/scores/score.js';
import type { TraceAnswer } from '../../api/answers.js';
import { client, queryClient } from '../../api/client.js';
import { readStored, store } from '../../lib/tab-storage.js';
import { useUnsaved } from '../../lib/unsaved.js';
import { useReviewer } from '../../reviews/reviewer.js';
import {
  afterFailure,
  afterSave,
  hasDraft,
  movedTo,
  type ReviewDraft,
  type ReviewSample,
  type SampledCase,
  withCase,
} from './sample.js';
import { isInTextField } from './shortcuts.js';

interface ReviewToSave {
  sampled: SampledCase;
  sent: ReviewDraft & { value: ScoreValue };
  /** Whether the next case is to follow, as it does after a score but not after a comment. */
  goOn: boolean;
}

export interface SampleActions {
  moveTo: (position: number) => void;
  edit: (sampled: SampledCase, draft: ReviewDraft) => void;
  save: (review: ReviewToSave) => void;
  isSaving: boolean;
}

/** Each action changes the sample as it is stored, since a save may end after the person has left the page. */
export function useSampleActions(key: string, sample: ReviewSample, metric: string): SampleActions {
  const { givenName } = useReviewer();
  function update(change: (now: ReviewSample) => ReviewSample): void {
    const now = readStored<ReviewSample>(key);
    if (now) store(key, change(now));
  }
  const setUnsaved = useUnsaved('tab');
  const hasDrafts = sample.cases.some(hasDraft);
  useEffect(() => setUnsaved(hasDrafts), [setUnsaved, hasDrafts]);

  const saving = useMutation({
    // Saves run one after the other, so that the last thing said is the one that stays.
    scope: { id: 'reviews' },
    async mutationFn({ sampled: { traceId, spanId }, sent }: ReviewToSave) {
      const params = { traceId };
      const body = { metric, spanId, by: givenName, value: sent.value, comment: sent.comment?.trim() };
      const { reviews } = await client.request('POST /api/v1/traces/:traceId/reviews', { params, body });
      const queryKey = ['GET /api/v1/traces/:traceId', { params }];
      queryClient.setQueryData<TraceAnswer>(queryKey, (trace) => trace && { ...trace, reviews });
      // The person may have turned to the figures before this review was among them.
      void queryClient.invalidateQueries({ queryKey: ['GET /api/v1/reviews/agreement'] });
      void queryClient.invalidateQueries({
        queryKey: ['GET /api/v1/reviews/corrected'],
        refetchType: 'none',
      });
    },
    onSuccess(_, { sampled, sent, goOn }) {
      update((now) => {
        const saved = withCase(now, sampled, (each) => afterSave(each, sent));
        const inSight = saved.cases[saved.position];
        const isDone =
          inSight?.traceId === sampled.traceId && inSight.spanId === sampled.spanId && !hasDraft(inSight);
        // Someone who has begun to write stays with their case, or the rest of the sentence would score the next ones.
        return goOn && isDone && !isInTextField(document.activeElement)
          ? movedTo(saved, saved.position + 1)
          : saved;
      });
    },
    onError: ({ message }, { sampled, sent }) =>
      update((now) => withCase(now, sampled, (each) => afterFailure(each, sent, message))),
  });
  return {
    moveTo: (position) => update((now) => movedTo(now, position)),
    edit: (sampled, draft) =>
      update((now) => withCase(now, sampled, (each) => ({ ...each, draft: { ...each.draft, ...draft } }))),
    save: saving.mutate,
    isSaving: saving.isPending,
  };
}
