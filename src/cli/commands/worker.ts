import type { Command } from 'commander';
import { runWorker, type WorkerSettings } from '../../runner/temporal/worker.ts';
import { wholeNumber } from '../options.ts';
import { print } from '../output.ts';

export function define(command: Command): void {
  command
    .requiredOption('--temporal <address>', "Temporal's host and port")
    .option('--slots <n>', 'how many turns or checks run here at once', wholeNumber, 1)
    .option('--exchange <url>', "this machine's address for the exchange repository, if not the runner's")
    .action((settings: WorkerSettings) => runWorker(settings, print));
}
