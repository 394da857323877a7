import type { Command } from 'commander';

export function addJudgingCommands(program: Command): void {
  void program;
}
