import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useApi } from '../../api/hooks.js';
import { Sentence } from '../../content/sentence.js';

/** A diagnosis reads every case of the range, so it is not repeated with the rest of the Overview. */
const FRESH_MS = 15 * 60_000;

type Question = Partial<Record<'flow' | 'baseline' | 'candidate' | 'from', string>> & { metric: string };

/** The first finding on a release that scores worse, and the way to the rest. */
export function Why({ question }: { question: Question }): ReactNode {
  const { data } = useApi(
    'GET /api/v1/diagnosis',
    { query: question },
    { staleTime: FRESH_MS, refetchOnWindowFocus: false },
  );
  return (
    <p className="why">
      <Sentence text={data?.findings[0]?.text ?? data?.conclusion ?? ''} />{' '}
      <Link to="/diagnosis" search={question} className="nowrap">
        See why
      </Link>
    </p>
  );
}
