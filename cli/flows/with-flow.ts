import type { ActionCall, ActionOutcome } from '../../functions/src/runs/reflection.js';
import { openApp, requireAction } from '../app/app.js';
import { appCommand, type ServerOptions } from '../options.js';
import { withServer } from '../server/connect.js';

export interface FlowOptions extends ServerOptions {
  context?: Record<string, unknown>;
  output?: string;
}

export type CallFlow = (call: Omit<ActionCall, 'key' | 'context'>) => Promise<ActionOutcome>;

/** Lends `use` the app's flow, and ends only once the server has stored the traces that it caused. */
export function withFlow(
  flow: string,
  options: FlowOptions,
  use: (call: CallFlow) => Promise<void>,
): Promise<void> {
  return withServer(options, async (server) => {
    // A wrong URL should come to light before any model is paid.
    await server.client.request('GET /api/v1/health');
    const app = await openApp(appCommand, server);
    try {
      const { key } = await requireAction(app, `/flow/${flow}`);
      await use((call) => app.runAction({ ...call, key, context: options.context }));
      await app.flush();
    } finally {
      await app.stop();
    }
  });
}
