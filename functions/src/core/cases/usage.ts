import { costOfCall, type Prices, ratesOf, roundDollars } from '../prices/prices.js';
import { addTo } from '../support/collections.js';
import { cap } from '../support/text.js';
import type { ModelCall } from '../traces/conventions/convention.js';
import { joinTokens, TOKEN_KINDS, type Tokens } from '../traces/conventions/shapes/usage.js';
import { MAX_NAME_LENGTH } from '../traces/limits.js';
import { millisOf } from '../traces/span.js';
import { errorOf, type Node } from '../traces/tree.js';
import { defined } from '../traces/values.js';
import type { FieldResult, ModelUsage } from './case.js';
import { type Flow, topmost } from './flows.js';
import { type ModelStep, recorded } from './model-calls.js';
import { adviceFor } from './reasons.js';

/** What one model call used, or all those of an agent. */
export interface Spending {
  node: Node;
  model?: string;
  tokens: Tokens;
  /** Set once it has been priced. */
  cost?: number;
}

interface Usage {
  /** The model that had the last word. Earlier calls route, rewrite or were fallen back from. */
  model?: string;
  usage: FieldResult;
  inputTokens: FieldResult;
  outputTokens: FieldResult;
  cost: FieldResult;
  spendings: Spending[];
}

export function findUsage(flow: Flow, calls: ModelStep[], prices: Prices | undefined): Usage {
  const ofCalls = calls.map((call) => ({
    node: call[0],
    model: recorded(call, ({ reading }) => modelOf(reading.call?.())),
    tokens: tokensOf(call),
  }));
  const spendings = (!ofCalls.some(isCounted) && ofAgents(flow, ofCalls)) || ofCalls;
  const [inputTokens, outputTokens] = [sum(spendings, 'input'), sum(spendings, 'output')];
  const missing = [inputTokens, outputTokens].find((result) => 'reason' in result);
  return {
    model: ofCalls.at(-1)?.model ?? spendings.at(-1)?.model,
    usage: missing ?? { value: byModel(spendings.filter(isCounted)) },
    inputTokens,
    outputTokens,
    cost: missing ?? findCost(spendings.filter(isCounted), prices),
    spendings,
  };
}

/** Each call is priced by itself, because some models charge more for a long input. */
function findCost(spendings: Spending[], prices: Prices | undefined): FieldResult {
  let total = 0;
  for (const spending of spendings) {
    const { node, model, tokens } = spending;
    if (model === undefined) return { reason: `The call "${node.name}" does not name its model.` };
    const rates = ratesOf(model, millisOf(node.span.start), prices);
    const cost = rates && costOfCall(rates, tokens);
    if (cost === undefined)
      return { reason: `The model "${model}" has no price. Give it one in the config's \`prices\`.` };
    spending.cost = cost;
    total += cost;
  }
  return { value: roundDollars(total) };
}

function modelOf(call: ModelCall | undefined): string | undefined {
  return call?.model && cap(call.model, MAX_NAME_LENGTH);
}

function isCounted({ tokens }: Spending): boolean {
  return (tokens.input ?? tokens.output) !== undefined;
}

/** Some frameworks count tokens on the agent alone. That is the whole only if every call lies inside such an agent. */
function ofAgents({ node: flow, subtree }: Flow, ofCalls: Spending[]): Spending[] | undefined {
  const agents = topmost(flow, subtree, ({ reading }) => !!reading.totals?.().tokens.input);
  const covered = agents.flatMap((agent) =>
    subtree.slice(agent.index - flow.index, agent.after - flow.index),
  );
  const inside = new Set(covered);
  if (agents.length === 0 || !ofCalls.every(({ node }) => inside.has(node))) return undefined;
  const models = new Set(ofCalls.map(({ model }) => model));
  const soleModel = models.size === 1 ? [...models][0] : undefined;
  return agents.map((node) => {
    const totals = node.reading.totals?.();
    return {
      node,
      model: models.size > 1 ? undefined : (soleModel ?? modelOf(totals)),
      tokens: totals?.tokens ?? {},
    };
  });
}

function add(total: Tokens, more: Tokens): Tokens {
  for (const kind of TOKEN_KINDS) if (more[kind] !== undefined) total[kind] = (total[kind] ?? 0) + more[kind];
  return total;
}

/** A model that is built on other models may report less than they used together. */
function tokensOf(call: ModelStep): Tokens {
  if (call.length === 1) return call[0].reading.call?.().tokens ?? {};
  const layers = new Map<string, Tokens[]>();
  for (const { span, reading, depth } of call)
    addTo(layers, `${depth} ${span.scope?.name}`, reading.call?.().tokens ?? {});
  return [...layers.values()].map((layer) => layer.reduce(add, {})).reduce((a, b) => joinTokens(a, b));
}

/** A sum that leaves out a call would pass for the whole. */
function sum(spendings: Spending[], kind: 'input' | 'output'): FieldResult {
  let total: number | undefined;
  for (const { node, tokens } of spendings) {
    if (tokens[kind] !== undefined) total = (total ?? 0) + tokens[kind];
    else if (!errorOf(node)) {
      return {
        reason: `The model call "${node.name}" recorded no token counts. ${adviceFor(node, 'usage')}`.trim(),
      };
    }
  }
  if (total !== undefined) return { value: total };
  return { reason: spendings.length > 0 ? 'Every model call failed.' : 'No model call was recorded.' };
}

function byModel(spendings: Spending[]): ModelUsage[] {
  const totals = new Map<string | undefined, Tokens>();
  for (const { model, tokens } of spendings) totals.set(model, add(totals.get(model) ?? {}, tokens));
  return Array.from(
    totals,
    ([model, { input = 0, cachedInput = 0, cacheWrite = 0, output = 0, reasoning = 0 }]) =>
      defined({ model, input, cachedInput, cacheWrite, output, reasoning }),
  );
}
