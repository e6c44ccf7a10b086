const FIRST_AFTER_MS = 3000;
const EVERY_MS = 30_000;

/** Where lines cannot be redrawn, says which words of a running check are worth one: soon, and then twice a minute. */
export class ProgressPacer {
  private readonly checks = new Map<number, { command: string; dueAt: number; seenAt: number }>();

  isDue(worker: number, words: string | undefined): boolean {
    const [, command] = /^(checking .*) \(\d/.exec(words ?? '') ?? [];
    const [known, now] = [this.checks.get(worker), Date.now()];
    if (!command) return false;
    const check =
      known?.command === command && now - known.seenAt < 2500 ? known : { command, dueAt: now + FIRST_AFTER_MS };
    const isDue = now >= check.dueAt;
    this.checks.set(worker, { command, seenAt: now, dueAt: isDue ? now + EVERY_MS : check.dueAt });
    return isDue;
  }
}
