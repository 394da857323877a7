import type { Metric } from '../metric.js';
import { contains, deepEqual, exactMatch, regex } from './matching.js';

export const COMPUTED_METRICS: Metric[] = [exactMatch, contains, regex, deepEqual];
