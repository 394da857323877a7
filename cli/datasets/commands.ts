import { type Command, Option } from 'commander';
import type { Dataset, FileFormat } from '../../functions/src/core/datasets/dataset.js';
import { InputError } from '../../functions/src/core/support/errors.js';
import { addExamples, wholeNumber } from '../options.js';
import { print, printJson } from '../output/print.js';
import type { ConnectedServer } from '../server/connect.js';
import { addServerOptions, connected, type QueryOptions, type ServerOptions } from '../server/options.js';
import { addCaseOptions, type CaseOptions } from './case-options.js';
import type { EditOptions } from './edit.js';
import type { ImportOptions } from './import.js';
import type { SettingsOptions } from './settings.js';

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function addSettingsOptions(command: Command): Command {
  return command
    .addOption(new Option('--flow <name>', 'the flow that its inputs are for').conflicts('model'))
    .option('--model <name>', 'the model that its inputs are for')
    .addOption(
      new Option('--type <type>', 'without --flow or --model (default: raw)').choices([
        'flow',
        'model',
        'raw',
      ]),
    )
    .option('--description <text>', 'what it is for')
    .option('--metrics <names>', 'the metrics it is usually scored by, separated by commas')
    .option('--input-schema <file>', 'a JSON Schema that every input must meet')
    .option('--reference-schema <file>', 'a JSON Schema that every reference must meet')
    .option('--schemas-from-app', 'take both from the flow, in the running app or the one after --');
}

/** Runs a change, and prints the version or versions that it made. */
function saving(
  options: QueryOptions,
  save: (server: ConnectedServer) => Promise<Dataset | Dataset[]>,
): Promise<void> {
  return connected(options, async (server) => {
    const saved = await save(server);
    if (options.json) return printJson(Array.isArray(saved) ? { datasets: saved } : saved);
    const { printSaved } = await import('./show.js');
    for (const dataset of [saved].flat()) printSaved(server, dataset);
  });
}

export function addDatasetCommands(program: Command): void {
  const datasets = program.command('datasets').description('keep versioned rows to evaluate');
  const define = (usage: string, description: string, ...examples: string[]): Command =>
    addExamples(
      addServerOptions(datasets.command(usage).description(description)),
      ...examples.map((example) => `datasets ${example}`),
    );
  const withJson = (command: Command): Command => command.option('--json', 'print JSON');

  withJson(define('list', 'list the datasets', 'list')).action((options: QueryOptions) =>
    connected(options, async ({ client }) => (await import('./show.js')).listDatasets(client, options.json)),
  );

  withJson(
    define(
      'show <dataset>',
      'show the settings and first rows of a dataset',
      'show facts',
      'show facts@2 --limit 100',
    ),
  )
    .option('--limit <count>', 'how many rows', wholeNumber(0), 20)
    .action((reference: string, options: QueryOptions<{ limit: number }>) =>
      connected(options, async ({ client }) =>
        (await import('./show.js')).showDataset(client, reference, options),
      ),
    );

  withJson(define('versions <id>', 'list the versions of a dataset', 'versions facts')).action(
    (id: string, options: QueryOptions) =>
      connected(options, async ({ client }) =>
        (await import('./show.js')).listVersions(client, id, options.json),
      ),
  );

  const create = define(
    'create <id>',
    'create an empty dataset',
    'create facts --flow qaFlow --schemas-from-app -- node app.js',
  );
  withJson(addSettingsOptions(create)).action((id: string, options: QueryOptions<SettingsOptions>) =>
    saving(options, async (server) => (await import('./edit.js')).createDataset(server, id, options)),
  );

  const importing = define(
    'import [file]',
    'make a JSON, JSON Lines, CSV, TSV, xlsx or Parquet file a dataset, or its next version',
    'import facts.csv --flow qaFlow',
    'import more.jsonl --id facts --append',
    'import --from-genkit',
  )
    .option('--id <id>', "the dataset (default: the file's name)")
    .option('--append', 'keep the rows that it has')
    .addOption(
      new Option('--from-genkit', 'take over the datasets in .genkit/datasets, with their ids').conflicts([
        'flow',
        'model',
        'type',
        'description',
        'metrics',
        'inputSchema',
        'referenceSchema',
        'schemasFromApp',
      ]),
    );
  withJson(addSettingsOptions(importing)).action(
    (file: string | undefined, options: QueryOptions<ImportOptions> & { fromGenkit?: boolean }) => {
      if (!file === !options.fromGenkit) throw new InputError('Give either a file or --from-genkit.');
      return saving(options, async (server) => {
        const { importFile, importFromGenkit } = await import('./import.js');
        return file ? importFile(server, file, options) : importFromGenkit(server.client, options);
      });
    },
  );

  const addTraces = define(
    'add-traces <id>',
    'add the cases of production traces to a dataset, creating it if need be',
    'add-traces regressions --flow qaFlow --failing faithfulness --from 2026-03-01',
  );
  withJson(addCaseOptions(addTraces)).action((id: string, options: QueryOptions<CaseOptions>) =>
    saving(options, async ({ client }) => (await import('./import.js')).importTraces(client, id, options)),
  );

  const addSession = define(
    'add-session <id> <sessionId>',
    'add a conversation of production to a dataset as one row, creating it if need be',
    'add-session chats chat-4711 --goal "Move the booking to Friday"',
  )
    .option('--flow <name>', "whose cases are the turns (default: a monitor's flow, or all outermost ones)")
    .option('--goal <text>', 'what the user wanted, for goal_completion');
  withJson(addSession).action(
    (datasetId: string, sessionId: string, options: QueryOptions<{ flow?: string; goal?: string }>) =>
      saving(options, ({ client }) =>
        client.request('POST /api/v1/datasets/:datasetId/sessions', {
          params: { datasetId },
          body: { sessionId, flow: options.flow, goal: options.goal },
        }),
      ),
  );

  const edit = define(
    'edit <id>',
    'change rows or settings, as one new version',
    `edit facts --row '{"testCaseId":"wolves","input":"Where do dogs come from?","reference":"wolves"}'`,
    'edit facts --remove wolves --remove howling',
  )
    .option(
      '--row <json>',
      'add this row, or put it in place of the one with its testCaseId; may repeat',
      collect,
    )
    .option('--remove <testCaseId>', 'remove this row; may repeat', collect)
    .addOption(
      new Option('--drop-schemas', 'stop checking inputs and references').conflicts([
        'inputSchema',
        'referenceSchema',
        'schemasFromApp',
      ]),
    );
  withJson(addSettingsOptions(edit)).action((id: string, options: QueryOptions<EditOptions>) =>
    saving(options, async (server) => (await import('./edit.js')).editDataset(server, id, options)),
  );

  define(
    'export <dataset>',
    'write the rows of a dataset',
    'export facts --output facts.csv',
    'export facts@2 --format jsonl',
  )
    .option('--output <file>', 'the file to write (default: standard output)')
    .addOption(
      new Option('--format <format>', "default: the file's extension, or json").choices([
        'json',
        'jsonl',
        'csv',
        'tsv',
      ]),
    )
    .action((reference: string, options: ServerOptions & { output?: string; format?: FileFormat }) =>
      connected(options, async ({ client }) =>
        (await import('./show.js')).exportDataset(client, reference, options),
      ),
    );

  withJson(
    define('delete <id>', 'delete a dataset and all its versions; its runs stay', 'delete facts --yes'),
  )
    .option('--yes', 'do not ask first')
    .action((id: string, options: QueryOptions<{ yes?: boolean }>) =>
      connected(options, async ({ client }) => {
        const result = await (await import('./edit.js')).deleteDataset(client, id, options.yes);
        if (options.json) printJson(result);
        else print(`Deleted ${id}.`);
      }),
    );
}
