import type { Command } from 'commander';

export function addFlowCommands(program: Command): void {
  void program;
}
