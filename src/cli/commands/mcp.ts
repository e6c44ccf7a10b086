import type { Command } from 'commander';
import type { LoopChoice } from '../../anchor/locate.ts';
import { serveMcp } from '../../drivers/mcp/server.ts';
import { withLoopOptions } from '../options.ts';
import { warn } from '../output.ts';

export function define(command: Command): void {
  withLoopOptions(command).action((choice: LoopChoice) => {
    if (process.stdin.isTTY)
      warn('Waiting for an MCP client on stdin. goal-loop install adds this to your agent CLIs.');
    return serveMcp(command.parent?.version() ?? '', choice);
  });
}
