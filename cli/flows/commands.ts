import { type Command, Option } from 'commander';
import { addCaseOptions } from '../datasets/case-options.js';
import { addExamples, wholeNumber } from '../options.js';
import { addServerOptions } from '../server/options.js';
import { addContextOption, readInput } from './arguments.js';
import type { BatchOptions } from './batch-run.js';
import type { ExtractOptions } from './extract-data.js';
import type { FlowRunOptions } from './run.js';

function addFlowOptions(command: Command): Command {
  // Genkit accepts it too, and always waits.
  return addServerOptions(addContextOption(command)).addOption(new Option('-w, --wait').hideHelp());
}

export function addFlowCommands(program: Command): void {
  const run = addFlowOptions(program.command('flow:run'))
    .description('run a flow of a Genkit app once, and store its trace')
    .usage('<flowName> [data] [options] [-- command that starts the app]')
    .argument('<flowName>', 'the flow to run')
    .argument('[data]', 'its input, as JSON', readInput)
    .option('-s, --stream', 'print chunks as they come')
    .option('--output <file>', 'write the result to this JSON file')
    .action(async (flow: string, data: { input?: unknown } | undefined, options: FlowRunOptions) =>
      (await import('./run.js')).runFlow(flow, data?.input, options),
    );
  addExamples(run, `flow:run qaFlow '"Where do dogs come from?"' --output out.json -- node app.js`);

  const batchRun = addFlowOptions(program.command('flow:batchRun'))
    .description('run a flow of a Genkit app on each input in a file, and store the traces')
    .usage('<flowName> <inputFileName> [options] [-- command that starts the app]')
    .argument('<flowName>', 'the flow to run')
    .argument('<inputFileName>', 'a JSON, JSON Lines, CSV or TSV file of inputs')
    .option('--label <label>', 'label the traces, for eval:extractData to select')
    .option('--concurrency <count>', 'how many inputs run at once', wholeNumber(1, 200), 8)
    .option('--output <file>', 'write inputs and outputs to this JSON file, not to standard output')
    .action(async (flow: string, file: string, options: BatchOptions) =>
      (await import('./batch-run.js')).batchRun(flow, file, options),
    );
  addExamples(
    batchRun,
    'flow:batchRun qaFlow testInputs.json --label firstRun --output outputs.json -- node app.js',
  );

  const extract = addServerOptions(addCaseOptions(program.command('eval:extractData'), 'flow'))
    .description("turn a flow's stored traces into rows for eval:run")
    .argument('<flowName>', 'the flow whose cases to extract')
    .option('--output <file>', 'write to this .json, .jsonl, .csv or .tsv file, not to standard output')
    .action(async (flow: string, options: ExtractOptions) =>
      (await import('./extract-data.js')).extractData(flow, options),
    );
  addExamples(
    extract,
    'eval:extractData qaFlow --label firstRun --output facts.json',
    'eval:extractData qaFlow --from 2026-03-01 --failing mentions_dogs --maxRows 5000',
  );
}
