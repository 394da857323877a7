// A judge has been told the answer for the cases that are its examples, so those say nothing of how good it is.
import { previewOf } from '../cases/record.js';
import type { Example } from '../metrics/judged/examples.js';

type Examples = readonly Pick<Example, 'traceId' | 'input' | 'output'>[] | undefined;

/** For a stored case, of which only the starts of the input and the output are at hand. */
export function isExampleCase(
  examples: Examples,
  { traceId, preview }: { traceId: string; preview: { input?: string; output?: string } },
): boolean {
  return !!examples?.some(
    (example) =>
      example.traceId === traceId ||
      (example.output !== undefined &&
        previewOf(example.output) === preview.output &&
        (example.input === undefined || previewOf(example.input) === preview.input)),
  );
}
