import type { Command } from 'commander';

export function addMetricCommands(program: Command): void {
  void program;
}
