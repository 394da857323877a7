import { Command } from 'commander';
import { addAccessCommands } from './access/commands.js';
import { addAlertCommands } from './alerts/commands.js';
import { addBudgetCommands } from './budget/commands.js';
import { addComparisonCommands } from './comparisons/commands.js';
import { addDatasetCommands } from './datasets/commands.js';
import { addSynthesizeCommand } from './datasets/synthesis/commands.js';
import { addDeployCommands } from './deploy/commands.js';
import { addDiagnoseCommand } from './diagnosis/commands.js';
import { addErasureCommands } from './erasure/commands.js';
import { addExplainCommands } from './explain/commands.js';
import { addExploreCommands } from './explore/commands.js';
import { addFlowCommands } from './flows/commands.js';
import { addMetricCommands } from './metrics/commands.js';
import { addMonitorCommands } from './monitors/commands.js';
import { addReviewCommands } from './reviews/commands.js';
import { addRollupCommands } from './rollups/commands.js';
import { addRunCommands } from './runs/commands.js';
import { addSessionCommands } from './sessions/commands.js';
import { addStartCommand } from './start/commands.js';
import { addTraceCommands } from './traces/commands.js';

/** Every command. Each loads its own code only when it runs, so that `--help` stays quick. */
export function createProgram(version: string): Command {
  const program = new Command('tracegrade')
    .description(
      'Scores what LLM apps do in production.\nExit codes: 0 done, 1 a gate failed, 2 bad input or it could not run.',
    )
    .version(version)
    .exitOverride();

  for (const add of [
    addStartCommand,
    addTraceCommands,
    addExplainCommands,
    addSessionCommands,
    addExploreCommands,
    addDiagnoseCommand,
    addMonitorCommands,
    addErasureCommands,
    addRunCommands,
    addFlowCommands,
    addDatasetCommands,
    addSynthesizeCommand,
    addMetricCommands,
    addBudgetCommands,
    addComparisonCommands,
    addRollupCommands,
    addAlertCommands,
    addReviewCommands,
    addAccessCommands,
    addDeployCommands,
  ]) {
    add(program);
  }

  return program;
}
