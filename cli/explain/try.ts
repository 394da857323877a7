import { EXTRACTED_FIELDS } from '../../functions/src/core/cases/case.js';
import { type Preview, previewTrace } from '../../functions/src/core/monitors/preview.js';
import { InputError } from '../../functions/src/core/support/errors.js';
import { cap, plural } from '../../functions/src/core/support/text.js';
import type { Client } from '../../sdk/client.js';
import { loadConfig } from '../config/load.js';
import { print, printJson } from '../output/print.js';
import { trySessions } from './try-sessions.js';
import { printCaseHeading, printMonitors } from '../output/monitors.js';

const MAX_INDENT = 20;

function printPreview({ steps, cases }: Preview): void {
  print('Steps', 'bold');
  for (const { depth, name, type, durationMs, error } of steps) {
    const facts = [
      type,
      durationMs === undefined ? [] : `${Math.round(durationMs)} ms`,
      error === undefined ? [] : 'failed',
    ].flat();
    print(`${'  '.repeat(Math.min(depth, MAX_INDENT) + 1)}${name} (${facts.join(', ')})`);
  }
  if (cases.length === 0) print('\nThe trace has no case: no flow of it has ended.');
  for (const traceCase of cases) {
    printCaseHeading(traceCase);
    if (traceCase.extractorError) print(`  ${traceCase.extractorError}`, 'red');
    for (const field of EXTRACTED_FIELDS) {
      const absent = traceCase.absent?.[field] ? `absent. ${traceCase.absent[field]}` : 'absent';
      print(
        `  ${field.padEnd(10)} ${traceCase[field] === undefined ? absent : cap(JSON.stringify(traceCase[field]), 500)}`,
      );
    }
    printMonitors(traceCase);
  }
}

export async function tryTrace(
  client: Client,
  traceId: string,
  options: { config?: string; json?: boolean },
): Promise<void> {
  const [{ config }, stored] = await Promise.all([
    loadConfig(options.config),
    client.request('GET /api/v1/traces/:traceId', { params: { traceId } }),
  ]);
  if (stored.session) {
    throw new InputError(
      `${traceId} stands for a session. Try one of its turns, which \`tracegrade explain ${traceId}\` lists.`,
    );
  }
  const { spans, logs, status } = stored;
  const preview = await previewTrace(
    { traceId: stored.traceId, spans, logs },
    config,
    status === 'incomplete',
  );
  const sessions = await trySessions(client, preview.cases, config);
  if (options.json) return printJson({ ...preview, ...(sessions.length > 0 && { sessions }) });
  printPreview(preview);
  for (const { sessionId, turns, ...session } of sessions) {
    print(`\nSession ${sessionId}, of ${plural(turns, 'turn')}`, 'bold');
    printMonitors({ ...session, outdated: [] });
  }
}
