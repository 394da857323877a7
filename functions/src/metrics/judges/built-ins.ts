import type { Metric } from '../metric.js';
import { VERTEX_METRICS } from '../plugins/vertex.js';
import { embeddingSimilarity } from './embedding-similarity.js';
import { answerRelevancy, contextPrecision, contextRecall, faithfulness } from './itemised.js';
import {
  answerAccuracy,
  coherence,
  fluency,
  groundedness,
  maliciousness,
  relevance,
  similarity,
} from './rated.js';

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
  ...VERTEX_METRICS,
];
