import type { Command } from 'commander';

export function addDatasetCommands(program: Command): void {
  void program;
}
