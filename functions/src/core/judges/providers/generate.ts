import type { GenerateTextResult } from 'ai';
import { digest } from '../../support/hash.js';
import { isObject } from '../../support/json.js';
import { cap } from '../../support/text.js';
import type { Payment } from '../billing/ledger.js';
import { estimateTokens, type Prompt } from '../prompts/prompt.js';
import { MAX_MODEL_NAME, type ModelConfig, modelName } from './config.js';
import { explainFailure, httpFailure, isTooLong, withoutKey } from './failures.js';
import { loadModels } from './models.js';

export interface Reply {
  text: string;
  /** The version that the provider says answered, which an alias can change from one day to the next. */
  model: string;
  inputTokens: number;
  outputTokens: number;
  /** What a price is worked out from. Absent for a service that does not charge by the token. */
  pricing?: Payment['pricing'];
  /** Why the reply is not whole. */
  stopped?: string;
}

export const CALL_TIMEOUT_MS = 120_000;

/** The schemas that each server refused, and then answered without. The prompt always spells the schema out. */
const refusedSchemas = new WeakMap<ModelConfig, Set<string>>();

export async function generateReply(config: ModelConfig, prompt: Prompt): Promise<Reply> {
  const schema = digest(JSON.stringify(prompt.schema));
  try {
    if (refusedSchemas.get(config)?.has(schema)) return await generate(config, prompt, false);
    return await generate(config, prompt, true).catch(async (error: unknown) => {
      const { statusCode, responseBody = '' } = httpFailure(error);
      const refused =
        statusCode === 400 || statusCode === 422 || /response_format|json_schema/.test(responseBody);
      if (!refused || isTooLong(error)) throw error;
      const reply = await generate(config, prompt, false);
      refusedSchemas.set(config, (refusedSchemas.get(config) ?? new Set<string>()).add(schema));
      return reply;
    });
  } catch (error) {
    throw explainFailure(error, config);
  }
}

async function generate(config: ModelConfig, prompt: Prompt, sendSchema: boolean): Promise<Reply> {
  const [{ generateText, Output }, models] = await Promise.all([import('ai'), loadModels(config)]);
  // The schema is sent but the text is read by us, so that an unreadable reply can be kept.
  const responseFormat = Promise.resolve({ type: 'json' as const, name: 'reply', schema: prompt.schema });
  // No temperature, and no output limit unless the config has one: current models refuse the one, and spend the other on thinking.
  const result = await generateText({
    model: models.language,
    system: prompt.system,
    prompt: prompt.material,
    maxOutputTokens: config.maxOutputTokens,
    output: sendSchema ? { ...Output.text(), responseFormat } : undefined,
    maxRetries: 0,
    abortSignal: AbortSignal.timeout(config.timeout ?? CALL_TIMEOUT_MS),
  });
  return toReply(config, result, prompt.system + prompt.material);
}

type Generated = Pick<
  GenerateTextResult<never, never>,
  'text' | 'finishReason' | 'rawFinishReason' | 'usage' | 'response'
>;

export function toReply(config: ModelConfig, generated: Generated, asked: string): Reply {
  const { text, finishReason, rawFinishReason, usage, response } = generated;
  const version = isObject(response.body) ? response.body.modelVersion : undefined;
  const model = cap(typeof version === 'string' ? version : response.modelId, MAX_MODEL_NAME);
  return {
    text: withoutKey(text, config),
    model,
    pricing: {
      // An Azure deployment has a name of its owner's choosing, so only the answer names its model.
      models: [cap(modelName(config), MAX_MODEL_NAME), model],
      cachedInput: usage.inputTokenDetails.cacheReadTokens,
      cacheWrite: usage.inputTokenDetails.cacheWriteTokens,
      reasoning: usage.outputTokenDetails.reasoningTokens,
    },
    // A server that reports no usage must still run into the budget.
    inputTokens: usage.inputTokens || estimateTokens(asked),
    outputTokens: usage.outputTokens || estimateTokens(text),
    stopped: whyStopped(finishReason, rawFinishReason),
  };
}

/** What compatible servers call a reply that ended by itself. Some give no reason at all. */
const NORMAL_END = /^(?:|stop|stop_sequence|eos|eos_token|end|end_turn|complete|completed)$/i;

function whyStopped(reason: string, raw: string | undefined): string | undefined {
  if (reason === 'stop' || (reason === 'other' && NORMAL_END.test(raw ?? ''))) return undefined;
  const what = reason === 'length' ? 'cut off' : reason === 'content-filter' ? 'blocked' : 'stopped';
  return `was ${what} (${raw ?? reason})`;
}

/** The reply's text is the vectors as JSON. */
export async function generateEmbeddings(config: ModelConfig, texts: string[]): Promise<Reply> {
  try {
    const [{ embedMany }, models] = await Promise.all([import('ai'), loadModels(config)]);
    const { embeddings, usage } = await embedMany({
      model: models.embedding,
      values: texts,
      maxRetries: 0,
      maxParallelCalls: 1,
      abortSignal: AbortSignal.timeout(config.timeout ?? CALL_TIMEOUT_MS),
    });
    const inputTokens = usage.tokens || estimateTokens(texts.join(''));
    const model = cap(modelName(config), MAX_MODEL_NAME);
    return {
      text: JSON.stringify(embeddings),
      model,
      inputTokens,
      outputTokens: 0,
      pricing: { models: [model] },
    };
  } catch (error) {
    throw explainFailure(error, config);
  }
}
