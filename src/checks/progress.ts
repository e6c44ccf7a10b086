import { inStore } from '../state/store.ts';
import { formatDuration } from '../system/duration.ts';
import { readBytes, readCache, statIfPresent, writeAtomic } from '../system/files.ts';
import { shortHash } from '../system/hash.ts';
import { count, oneLine } from '../system/text.ts';
import { recordingFiles } from './runners/recordings.ts';

/** A finished test, in the recording of each kind of runner. */
const FINISHED =
  /^\{"type":"test:(pass|fail)"(?!.*"is(File|Suite)")|"titles": ?\[.*"status": ?"(?!unfinished)|"status": "(?!unfinished).*"titles": \[|"Action":"(pass|fail|skip)".*"Test":|"(line|text)":" *(test .* \.\.\. |\((pass|fail)\)|(PASS|FAIL) \[|(not )?ok )/gm;
const SHORTEST_TIMED_MS = 500;

/** Follows the recordings of a run that is under way. */
export class TestCounter {
  private readonly offsets = new Map<string, number>();
  private finished = 0;

  constructor(private readonly folder: string) {}

  /** `quietMs` is the time since a runner last recorded anything; undefined where none has started. */
  look(): { finished: number; quietMs: number | undefined } {
    const times = recordingFiles(this.folder).map((file) => {
      const { size = 0, mtimeMs = 0 } = statIfPresent(file) ?? {};
      const from = this.offsets.get(file) ?? 0;
      const bytes = size > from ? readBytes(file, from) : Buffer.alloc(0);
      const whole = bytes.lastIndexOf(10) + 1;
      this.finished += bytes.toString('utf8', 0, whole).match(FINISHED)?.length ?? 0;
      this.offsets.set(file, from + whole);
      return mtimeMs;
    });
    return { finished: this.finished, quietMs: times.length > 0 ? Date.now() - Math.max(...times) : undefined };
  }
}

/** How long each slow command took when it last ran to its end. */
export class Timings {
  constructor(readonly store: string) {}

  lastMs(command: string): number | undefined {
    return readCache<number>(this.fileOf(command));
  }

  note(command: string, ms: number): void {
    if (ms >= SHORTEST_TIMED_MS) writeAtomic(this.fileOf(command), `${ms}`);
  }

  private fileOf(command: string): string {
    return inStore(this.store, 'timings', shortHash(command));
  }
}

export function progressWords(
  command: string,
  elapsedMs: number,
  lastMs: number | undefined,
  finished: number,
): string {
  const rounded = (ms: number): string => formatDuration(Math.max(1, Math.round(ms / 1000)) * 1000);
  const facts = [
    rounded(elapsedMs),
    lastMs && `last time ${rounded(lastMs)}`,
    finished > 0 && `${count(finished, 'test')} done`,
  ];
  return `${oneLine(command, 90)} (${facts.filter(Boolean).join(', ')})`;
}
