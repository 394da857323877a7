import { consistency, goalCompletion, userFrustration } from '../judged/conversation.js';
import { embeddingSimilarity } from '../judged/embedding-similarity.js';
import { answerRelevancy, contextPrecision, contextRecall, faithfulness } from '../judged/itemised.js';
import {
  answerAccuracy,
  coherence,
  fluency,
  groundedness,
  maliciousness,
  relevance,
  similarity,
} from '../judged/rated.js';
import type { Metric } from '../metric.js';
import { VERTEX_METRICS } from '../plugins/vertex.js';
import { bleu } from './bleu.js';
import { chrf } from './chrf.js';
import { classificationAccuracy } from './classification.js';
import { repeatedQuestion, turnCount } from './conversation.js';
import { jsonSchema } from './json-schema.js';
import { jsonata } from './jsonata.js';
import { latencyLimit, tokenLimit } from './limits.js';
import { contains, deepEqual, exactMatch, regex } from './matching.js';
import { mrr, ndcg, retrievalRecall } from './retrieval.js';
import { rouge1, rouge2, rougeL } from './rouge.js';
import { contextSupport } from './support/context-support.js';
import { tokenF1 } from './token-f1.js';
import { toolCallAccuracy } from './tool-calls.js';

/** The built-ins that need no model. Their versions are given, since a build changes the text of their code. */
export const COMPUTED_METRICS: Metric[] = [
  exactMatch,
  contains,
  regex,
  deepEqual,
  jsonata,
  jsonSchema,
  classificationAccuracy,
  tokenF1,
  bleu,
  chrf,
  rouge1,
  rouge2,
  rougeL,
  contextSupport,
  toolCallAccuracy,
  retrievalRecall,
  mrr,
  ndcg,
  latencyLimit,
  tokenLimit,
  turnCount,
  repeatedQuestion,
];

export const JUDGED_METRICS: Metric[] = [
  faithfulness,
  answerRelevancy,
  maliciousness,
  answerAccuracy,
  contextPrecision,
  contextRecall,
  groundedness,
  relevance,
  coherence,
  fluency,
  similarity,
  embeddingSimilarity,
  goalCompletion,
  userFrustration,
  consistency,
  ...VERTEX_METRICS,
];
