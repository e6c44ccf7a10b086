import { join } from 'node:path';
import { LEDGER_FILE, type LoopPlace } from '../../state/paths.ts';
import { listIfPresent, statIfPresent } from '../../system/files.ts';

const QUIET_MS = 300;
/** An anchor that has lost a part may be losing attempts/ now, which is not watched. */
const HALF_GONE_MS = 3000;

function isWhole(anchor: string): boolean {
  const names = listIfPresent(anchor).map((name) => name.toLowerCase());
  const hasDocuments = ['goal.md', 'loop.md', LEDGER_FILE].every((name) => names.includes(name));
  return hasDocuments && statIfPresent(join(anchor, 'board', 'config.yml')) !== undefined;
}

/** Reading a loop restores its anchor and writes caches. Under a `git clean`, that would make the clean fail. */
export class Deletions {
  private deletedAt = 0;
  private lostAt = new Map<string, number>();

  see(changedFile: string): void {
    if (/\.md$/i.test(changedFile) && !statIfPresent(changedFile)) this.deletedAt = Date.now();
  }

  mayBeUnderWay(places: LoopPlace[]): boolean {
    const now = Date.now();
    const damaged = places.map(({ anchor }) => anchor).filter((anchor) => !isWhole(anchor));
    this.lostAt = new Map(damaged.map((anchor) => [anchor, this.lostAt.get(anchor) ?? now]));
    return (
      now - this.deletedAt < QUIET_MS ||
      [...this.lostAt].some(([anchor, at]) => now - at < (statIfPresent(anchor) ? HALF_GONE_MS : QUIET_MS))
    );
  }
}
