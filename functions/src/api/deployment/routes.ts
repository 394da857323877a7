import { z } from 'zod';
import { route } from '../route.js';
import { fingerprint } from './fingerprint.js';

export const deploymentRoutes = [
  route({
    endpoint: 'GET /api/v1/deployment',
    summary: 'A hash of each part of the config that this server runs',
    role: 'read',
    response: z.object({ fingerprint: z.record(z.string(), z.string()) }),
    handle: (_request, { config }) => ({ fingerprint: fingerprint(config) }),
  }),
] as const;
