import config from '../tracegrade.config.js';
import { createFunctions } from './functions.js';

export const tracegrade = createFunctions(config);
