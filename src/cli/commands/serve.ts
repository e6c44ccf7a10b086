import { once } from 'node:events';
import type { Command } from 'commander';
import { type LoopChoice, locateLoop } from '../../state/locate.ts';
import { startServer } from '../../web/server/server.ts';
import { portNumber, withLoopOptions } from '../options.ts';
import { print, untilInterrupted } from '../output.ts';

export function define(command: Command): void {
  withLoopOptions(command)
    .option('--port <n>', 'the port on 127.0.0.1; 0 picks a free one (default: 4665, or a free one)', portNumber)
    .option('--json', 'print the URL as JSON')
    .action(async (flags: LoopChoice & { port?: number; json?: boolean }) => {
      const cwd = process.cwd();
      const anchorDir = (flags.project ?? flags.anchorDir) === undefined ? undefined : locateLoop(flags).anchor;
      const server = await startServer({ cwd, port: flags.port, anchorDir });
      const interrupted = once(untilInterrupted(), 'abort');
      print(flags.json ? JSON.stringify({ url: server.url }) : server.url);
      if (process.stdout.isTTY && !flags.json)
        print('\nOpen it in a browser, and keep the token to yourself. Ctrl-C ends the dashboard; the loops go on.');
      await interrupted;
      await server.close();
    });
}
