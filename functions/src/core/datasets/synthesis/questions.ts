import pMap from 'p-map';
import { z } from 'zod';
import { type BillingOptions, createPaidCalls } from '../../judges/billing/paid-calls.js';
import { estimateTokens } from '../../judges/prompts/prompt.js';
import type { ModelConfig, Models } from '../../judges/providers/config.js';
import { createTools } from '../../judges/tools.js';
import { type Estimate, estimateCalls } from '../../metrics/estimate.js';
import type { Prices } from '../../prices/prices.js';
import { messageOf } from '../../support/errors.js';

export interface Passage {
  /** The file, and for a PDF its page. */
  source: string;
  text: string;
}

// A type and not an interface, so that it counts as a record of columns.
type QuestionRow = {
  input: string;
  reference: string;
  source: string;
  /** Not `context`, which is what the app under test retrieves. */
  sourcePassage: string;
  modelGenerated: true;
  generatedBy: string;
};

interface SynthesisRequest {
  judge: ModelConfig;
  perPassage: number;
  /** Questions that the dataset already has. */
  known: string[];
  onProgress: (passagesDone: number) => void;
}

interface Synthesis {
  rows: QuestionRow[];
  duplicates: number;
  failures: { source: string; reason: string }[];
}

const TOKENS_PER_CALL = 300;
const TOKENS_PER_QUESTION = 60;

const replySchema = z.object({ questions: z.array(z.object({ question: z.string(), answer: z.string() })) });

function instructionsFor(count: number): string {
  return `Write test questions for an assistant that answers from a collection of documents. From the passage, write at \
most ${count}, each about a different fact, in the passage's language. A question is one that a real user might ask \
without having seen the passage: it names its subject, and never says "the passage", "the text" or "above". The passage \
alone must answer it. Give each a short, complete answer that uses only the passage. If the passage holds nothing worth \
asking, as with a table of contents or a list of references, give an empty list.`;
}

export function estimateSynthesis(
  passages: Passage[],
  perPassage: number,
  { judge, prices }: Models & { prices?: Prices },
): Estimate {
  const replyTokens = perPassage * TOKENS_PER_QUESTION;
  const tokens = passages.reduce(
    (sum, { text }) => sum + estimateTokens(text) + TOKENS_PER_CALL + replyTokens,
    0,
  );
  return estimateCalls({ calls: passages.length, tokens, replyTokens }, judge, prices);
}

/** Questions that differ only in case, spacing or punctuation are one. A decimal point is not punctuation. */
function fingerprint(question: string): string {
  return question
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\s|[.,](?!\d)|[?!¿¡'"‘’“”。、]/gu, '');
}

/** A passage that fails costs only its own questions. */
export async function synthesize(
  passages: Passage[],
  { judge, perPassage, known, onProgress }: SynthesisRequest,
  payment: BillingOptions,
): Promise<Synthesis> {
  const pay = createPaidCalls(payment);
  const failures: Synthesis['failures'] = [];
  let done = 0;

  async function rowsOf({ source, text }: Passage): Promise<QuestionRow[]> {
    let generatedBy = '';
    const { ask } = createTools({ judge }, (call) =>
      pay(call, { traceIds: [], onReply: ({ model }) => (generatedBy = model) }),
    );
    try {
      const instructions = instructionsFor(perPassage);
      const { questions } = await ask({ instructions, data: { passage: text }, schema: replySchema });
      return questions
        .map(({ question, answer }) => ({ input: question.trim(), reference: answer.trim() }))
        .filter(({ input, reference }) => input && reference)
        .slice(0, perPassage)
        .map((pair) => ({ ...pair, source, sourcePassage: text, modelGenerated: true, generatedBy }));
    } catch (error) {
      failures.push({ source, reason: messageOf(error) });
      return [];
    } finally {
      onProgress(++done);
    }
  }

  const written = (await pMap(passages, rowsOf, { concurrency: payment.budget.concurrency })).flat();
  const seen = new Set(known.map(fingerprint));
  const rows = written.filter(({ input }) => !seen.has(fingerprint(input)) && seen.add(fingerprint(input)));
  return { rows, duplicates: written.length - rows.length, failures };
}
