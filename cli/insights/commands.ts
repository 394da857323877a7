import type { Command } from 'commander';

export function addInsightCommands(program: Command): void {
  void program;
}
