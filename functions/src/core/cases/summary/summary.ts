// What diagnosis knows of a case's steps: a few numbers for each name of a step, and none of their content.

/** All the steps of one name within a case. */
export interface StepSummary {
  /** The first summary is that of the flow's own span, and has no name. */
  name: string;
  calls: number;
  /** How long the case waited for these steps themselves. Over all the summaries, this adds up to its latency. */
  ms?: number;
  /** The masked message of the last failure that began here. */
  error?: string;
  /** The fewest items that a call returned, where it returns a list. 0 stands for any result that is empty. */
  results?: number;
  /** The length of the longest output, in characters. */
  size?: number;
  model?: string;
  tokens?: number;
  cost?: number;
}

export interface CaseSteps {
  /** Equal for cases that were asked the same. */
  inputKey?: string;
  /** The case has steps of more names than are kept, so a step that is not listed may still have run. */
  isCut?: boolean;
  steps: StepSummary[];
}

const BEFORE_ERROR = '\t!';

/**
 * One line a step, with tabs between its fields. Records and the case index keep this text as it is, so that only a
 * diagnosis pays for reading it. Names and messages must hold no control characters.
 */
export function packSteps({ inputKey = '', isCut, steps }: CaseSteps): string {
  let packed = isCut ? `${inputKey}+` : inputKey;
  for (const { name, calls, ms, size, results, model, tokens, cost, error } of steps) {
    let line = `\n${name}\t${calls}\t${ms ?? ''}\t${size ?? ''}\t${results ?? ''}`;
    if ((model ?? tokens ?? cost ?? error) !== undefined)
      line += `\t${model === name ? '=' : (model ?? '')}\t${tokens ?? ''}\t${cost ?? ''}`;
    packed += error === undefined ? line : line + BEFORE_ERROR + error;
  }
  return packed;
}

/** Much quicker than unpacking. */
export function hasError(packed: string): boolean {
  return packed.includes(BEFORE_ERROR);
}

const [TAB, NEWLINE, ZERO] = [9, 10, 48];

/** It reads character by character. A diagnosis reads millions of steps, and splitting each line took most of its time. */
export function unpackSteps(packed: string): CaseSteps {
  let at = 0;
  const isEnd = (): boolean => at >= packed.length || packed.charCodeAt(at) <= NEWLINE;
  function text(): string {
    const start = at;
    while (!isEnd()) at++;
    return packed.slice(start, at);
  }
  const hasField = (): boolean => packed.charCodeAt(at) === TAB && (at++, !isEnd());
  function whole(): number | undefined {
    if (!hasField()) return undefined;
    let value = 0;
    for (; !isEnd(); at++) value = 10 * value + packed.charCodeAt(at) - ZERO;
    return value;
  }

  const head = text();
  const steps: StepSummary[] = [];
  while (at++ < packed.length) {
    const name = text();
    const step: StepSummary = { name, calls: whole() ?? 0, ms: whole(), size: whole(), results: whole() };
    if (hasField()) step.model = text().replace(/^=$/, () => name);
    if (hasField()) step.tokens = Number(text());
    if (hasField()) step.cost = Number(text());
    if (hasField()) step.error = text().slice(1);
    steps.push(step);
  }
  return { inputKey: head.replace('+', '') || undefined, isCut: head.endsWith('+'), steps };
}
