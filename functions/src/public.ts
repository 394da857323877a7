import type { TracegradeConfig } from './config/config.js';

export type { TracegradeConfig };
export type { Case, ToolCall, TraceCase } from './extract/case.js';
export { defineMetric, type Fields, type Metric, type MetricResult, type Verdict } from './metrics/metric.js';
export type { Extractor } from './extract/extractors.js';
export type { JudgeTools, Scale } from './metrics/judges/judging.js';
export type { Score } from './metrics/score.js';
export type { Aggregate } from './stats/aggregate.js';
export type { TraceData } from './traces/wire/genkit.js';

/** Only adds types. */
export function defineConfig(config: TracegradeConfig): TracegradeConfig {
  return config;
}
