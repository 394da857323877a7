import type { Command } from 'commander';

export function addRunCommands(program: Command): void {
  void program;
}
