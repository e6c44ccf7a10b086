import type { Command } from 'commander';
import { serveMcp } from '../../chat/mcp/server.ts';
import type { LoopChoice } from '../../state/locate.ts';
import { withLoopOptions } from '../options.ts';
import { warn } from '../output.ts';

export function define(command: Command): void {
  withLoopOptions(command).action((choice: LoopChoice) => {
    if (process.stdin.isTTY)
      warn('Waiting for an MCP client on stdin. goal-loop install adds this to your agent CLIs.');
    return serveMcp(command.parent?.version() ?? '', choice);
  });
}
