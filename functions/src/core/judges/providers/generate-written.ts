import { canonicalJson } from '../../support/json.js';
import type { WrittenPrompt } from '../prompts/written.js';
import type { ModelConfig } from './config.js';
import { explainFailure, httpFailure, isTooLong } from './failures.js';
import { CALL_TIMEOUT_MS, type Reply, toReply } from './generate.js';
import { loadModels } from './models.js';

/** The settings that each model could not answer with, and then answered without. */
const unusable = new WeakMap<ModelConfig, Set<string>>();

async function generate(config: ModelConfig, { prompt, json, ...settings }: WrittenPrompt): Promise<Reply> {
  const [{ generateText, Output }, models] = await Promise.all([import('ai'), loadModels(config)]);
  const messages = typeof prompt === 'string' ? [{ role: 'user' as const, content: prompt }] : prompt;
  const format = { type: 'json' as const, ...(json !== true && { name: 'reply', schema: json }) };
  const result = await generateText({
    maxOutputTokens: config.maxOutputTokens,
    ...settings,
    model: models.language,
    messages,
    allowSystemInMessages: true,
    output: json && { ...Output.text(), responseFormat: Promise.resolve(format) },
    maxRetries: 0,
    abortSignal: AbortSignal.timeout(config.timeout ?? CALL_TIMEOUT_MS),
  });
  const reply = toReply(config, result, messages.map(({ content }) => content).join(''));
  // Whoever allows a reply one token means it to be cut off there.
  const cutAsAsked =
    settings.maxOutputTokens !== undefined && result.finishReason === 'length' && reply.text !== '';
  return cutAsAsked ? { ...reply, stopped: undefined } : reply;
}

/**
 * Prompts outlive the models that they were written for. Current models refuse a temperature, and spend a small limit
 * of tokens on thinking. Such a model is asked again with the prompt alone.
 */
export async function generateWritten(config: ModelConfig, written: WrittenPrompt): Promise<Reply> {
  const { prompt, json, ...settings } = written;
  const key = canonicalJson(settings);
  try {
    if (key === '{}' || unusable.get(config)?.has(key)) return await generate(config, { prompt, json });
    const first = await generate(config, written).catch((error: unknown) => {
      if (![400, 422].includes(httpFailure(error).statusCode ?? 0) || isTooLong(error)) throw error;
    });
    if (first && (first.text !== '' || settings.maxOutputTokens === undefined)) return first;
    const reply = await generate(config, { prompt, json });
    if (!unusable.get(config)?.has(key))
      console.warn(`The judge gives no answer with the settings ${key}, so it is asked without them.`);
    unusable.set(config, (unusable.get(config) ?? new Set<string>()).add(key));
    return {
      ...reply,
      inputTokens: reply.inputTokens + (first?.inputTokens ?? 0),
      outputTokens: reply.outputTokens + (first?.outputTokens ?? 0),
    };
  } catch (error) {
    throw explainFailure(error, config);
  }
}
