import { asText } from '../support/json.js';
import { byRank, errorOf, type Node } from '../traces/tree.js';
import type { FieldResult } from './case.js';
import { type Flow, topmost } from './flows.js';
import { type ModelStep, promptOf } from './model-calls.js';
import { adviceFor } from './reasons.js';

export function hasDocuments({ reading }: Node): boolean {
  return reading.documents !== undefined;
}

/** The flow's retrievers and rerankers that succeeded, in order of start. */
function searchesOf({ node: flow, subtree }: Flow, steps: Node[]): Node[] {
  // A retriever that merges or filters others passes on only its own result. Genkit's own extraction takes them all.
  const searches =
    flow.reading.flow === 'declared'
      ? steps.filter(hasDocuments)
      : topmost(flow, subtree, hasDocuments).sort(byRank);
  return searches.filter((node) => node.span.end && !errorOf(node));
}

/** All that the retrievers found, before any step narrowed it. */
export function findRetrieved(flow: Flow, steps: Node[]): unknown[] {
  return searchesOf(flow, steps).flatMap(({ reading }) =>
    reading.candidates ? [] : (reading.documents?.() ?? []),
  );
}

/** The passages that were retrieved and reached the model. */
export function findContext(flow: Flow, steps: Node[], calls: ModelStep[]): FieldResult {
  const declared = flow.node.reading.flow === 'declared';
  if (!declared && !steps.some(hasDocuments) && steps.some(({ reading }) => reading.type === 'embedder')) {
    return {
      reason:
        'Text was embedded, but no retriever span says what was found. Record the search as a retriever span, or name a step in a context extractor.',
    };
  }
  const found: unknown[][] = [];
  for (const node of searchesOf(flow, steps)) {
    const documents = node.reading.documents?.();
    if (node.reading.candidates) {
      if (documents) rerank(found, node.reading.candidates(), documents);
    } else if (documents) {
      found.push(documents);
    } else {
      return {
        reason: `"${node.name}" recorded no documents that can be read. ${adviceFor(node, 'content')}`.trim(),
      };
    }
  }
  const passages = found.flat();
  // A flow that Genkit declares keeps the context that Genkit's own tools give it.
  return { value: declared || passages.length < 2 ? passages : keepShown(passages, calls) };
}

/** A reranker's choice takes the place of what it chose from: the latest results, or all if it does not say. */
function rerank(found: unknown[][], candidates: unknown[] | undefined, chosen: unknown[]): void {
  const offered = candidates && new Set(candidates);
  while (found.length > 0 && (!offered || found.at(-1)?.every((passage) => offered.has(passage))))
    found.pop();
  // With searches side by side, the results that it was offered need not be the latest.
  for (let index = Math.max(0, found.length - MAX_SIDE_BY_SIDE); index < found.length; index++) {
    found[index] = found[index]?.filter((passage) => !offered?.has(passage)) ?? [];
  }
  found.push(chosen);
}

const MAX_SIDE_BY_SIDE = 16;

/**
 * Leaves out passages that a filter, a cut-off or a budget kept from every prompt. If none is found in any, they were
 * rewritten on their way or the prompts are not whole, and all are kept.
 */
function keepShown(passages: unknown[], calls: ModelStep[]): unknown[] {
  const prompts = calls.map(promptOf);
  if (prompts.some((messages) => !messages.some(({ text }) => text))) return passages;
  const text = prompts
    .flat()
    .flatMap(({ text, toolResults = [] }) => [text ?? '', ...toolResults.map(({ result }) => asText(result))])
    .join('\n');
  let position = 0;
  if (passages.every((passage) => (position = text.indexOf(asText(passage), position)) >= 0)) return passages;

  // Pairs of words survive the escaping, trimming and joining that a template does.
  const words = wordsOf(text);
  const seen = new Set([...words, ...pairsOf(words)]);
  const shown = passages.filter((passage) => {
    const own = wordsOf(asText(passage));
    const found = (own.length > 1 ? pairsOf(own) : own).map((piece) => seen.has(piece));
    return (
      !found.slice(0, OPENING_PAIRS).includes(false) || found.filter(Boolean).length > 0.8 * found.length
    );
  });
  return shown.length > 0 ? shown : passages;
}

/** A passage that was cut short still starts as it did. */
const OPENING_PAIRS = 12;

function wordsOf(text: string): string[] {
  const unescaped = text
    .replace(/\\{1,4}u([\da-f]{4})/gi, (_escape, code: string) => String.fromCharCode(parseInt(code, 16)))
    .replace(/\\{1,4}[nrt]/g, ' ');
  return unescaped.match(/[\p{L}\p{N}]+/gu) ?? [];
}

function pairsOf(words: string[]): string[] {
  return words.slice(1).map((word, index) => `${words[index]} ${word}`);
}
