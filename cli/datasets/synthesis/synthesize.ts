import { datasetIdSchema } from '../../../functions/src/core/datasets/dataset.js';
import {
  estimateSynthesis,
  type Passage,
  synthesize,
} from '../../../functions/src/core/datasets/synthesis/questions.js';
import { requireJudge, requireKey } from '../../../functions/src/core/judges/providers/requirements.js';
import { describeEstimate } from '../../../functions/src/core/metrics/estimate.js';
import { InputError } from '../../../functions/src/core/support/errors.js';
import { validate } from '../../../functions/src/core/support/schemas.js';
import { plural } from '../../../functions/src/core/support/text.js';
import { ApiError, type Client } from '../../../sdk/client.js';
import { confirmSpending, paymentThrough } from '../../budget/judging.js';
import { loadConfig } from '../../config/load.js';
import { note, print, printJson } from '../../output/print.js';
import { startProgress } from '../../output/progress.js';
import { connected, type ServerOptions } from '../../server/options.js';
import { fetchDatasetRows } from '../rows.js';
import { printSaved } from '../show.js';
import { saveDataset } from '../upload.js';
import { readPassages } from './documents.js';

export interface SynthesizeOptions extends ServerOptions {
  dataset: string;
  questions: number;
  passages?: number;
  dryRun?: boolean;
  force?: boolean;
  json?: boolean;
}

const MAX_FAILURES_SHOWN = 5;

export async function synthesizeDataset(files: string[], options: SynthesizeOptions): Promise<void> {
  const id = validate(datasetIdSchema, options.dataset, `--dataset "${options.dataset}"`);
  const passages = spread(await readPassages(files), options.passages);
  const { config } = await loadConfig(options.config);
  const estimate = estimateSynthesis(passages, options.questions, config);
  if (options.dryRun) {
    if (options.json) return printJson({ passages: passages.length, estimate });
    return print(`${plural(passages.length, 'passage')}: ${describeEstimate(estimate)}.`);
  }
  const judge = requireJudge(config);
  requireKey(judge);
  await confirmSpending(estimate, options.force);

  await connected(options, async (server) => {
    const known = await questionsIn(server.client, id);
    const progress = startProgress('Passages', passages.length);
    const request = {
      judge,
      known,
      perPassage: options.questions,
      onProgress: (done: number) => progress.update(done),
    };
    const { rows, duplicates, failures } = await synthesize(
      passages,
      request,
      paymentThrough(server.client, config, true),
    );
    progress.end();

    for (const { source, reason } of failures.slice(0, MAX_FAILURES_SHOWN)) note(`${source}: ${reason}`);
    if (rows.length + duplicates === 0)
      throw new InputError('The judge wrote no question, so nothing was saved.');
    if (failures.length > 0) {
      note(
        `${failures.length} of ${plural(passages.length, 'passage')} failed. Run the command again to add them.`,
      );
    }
    const dataset = await saveDataset(server.client, id, {
      defaults: { type: 'flow', description: 'Model-generated questions and answers.' },
      read: () => ({ rawRows: rows, placeOf: (index) => `the question from ${rows[index]?.source}` }),
    });
    if (options.json) return printJson({ dataset, passages: passages.length, duplicates, failures });
    note(
      `${plural(rows.length, 'model-generated question')}, after dropping ${plural(duplicates, 'duplicate')}.`,
    );
    printSaved(server, dataset);
  });
}

function spread(passages: Passage[], count = Infinity): Passage[] {
  if (count >= passages.length) return passages;
  return Array.from({ length: count }).flatMap(
    (_, index) => passages[Math.floor((index * passages.length) / count)] ?? [],
  );
}

async function questionsIn(client: Client, datasetId: string): Promise<string[]> {
  try {
    const { rows } = await fetchDatasetRows(client, datasetId);
    return rows.flatMap(({ input }) => (typeof input === 'string' ? input : []));
  } catch (error) {
    if (error instanceof ApiError && error.status === 404) return [];
    throw error;
  }
}
