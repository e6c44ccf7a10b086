import { closeSync, mkdirSync, openSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { knownSecrets } from '../system/known-secrets.ts';
import { maskStreamed } from '../system/secrets.ts';
import { Tail } from '../system/tail.ts';

export type Stream = 'stdout' | 'stderr';

/** Kept of each stream's start, and as much of its end: 2 MB in all. */
const PART_BYTES: Record<Stream, number> = { stdout: 768 << 10, stderr: 255 << 10 };
/** No secret is longer, a private key included. */
const SECRET_CHARS = 8192;
const KEY_START = /-----BEGIN [A-Z ]*PRIVATE KEY-----/g;
const KEY_END = /-----END [A-Z ]*PRIVATE KEY-----/;

/** Where a private key, or a known secret of several lines, starts whose end has not come yet. */
function openSecretsIn(lines: string): number[] {
  const key = [...lines.matchAll(KEY_START)].at(-1)?.index;
  const keys = key === undefined || KEY_END.test(lines.slice(key)) ? [] : [key];
  const values = knownSecrets().flatMap(({ value, pattern }) => {
    const start = value.includes('\n') ? lines.lastIndexOf(value.slice(0, value.indexOf('\n'))) : -1;
    return start >= 0 && lines.slice(start).search(pattern) < 0 ? start : [];
  });
  return [...keys, ...values].filter((start) => lines.length - start < SECRET_CHARS);
}

/** How much of the text can be masked without knowing what follows: whole lines, short of an open secret. */
function settledLength(text: string): number {
  const lines = text.slice(0, text.lastIndexOf('\n') + 1);
  return Math.min(lines.length, ...openSecretsIn(lines).map((start) => lines.lastIndexOf('\n', start) + 1));
}

/** One stream's start goes out as it comes, and its end when it closes. Text is latin1, so bytes pass unchanged. */
class CappedStream {
  private total = 0;
  private pending = '';
  private readonly end: Tail;

  constructor(
    private readonly partBytes: number,
    private readonly write: (bytes: Buffer) => void,
  ) {
    this.end = new Tail(partBytes);
  }

  push(chunk: Buffer): void {
    const room = Math.max(0, this.partBytes - this.total);
    this.total += chunk.length;
    if (chunk.length > room) this.end.push(room === 0 ? chunk : chunk.subarray(room));
    if (room === 0) return;
    const text = chunk.toString('latin1', 0, room);
    this.pending += text;
    if (!text.includes('\n')) return;
    const settled = settledLength(this.pending);
    this.emit(Buffer.from(this.pending.slice(0, settled), 'latin1').toString());
    this.pending = this.pending.slice(settled);
  }

  close(): void {
    const start = Buffer.from(this.pending, 'latin1').toString();
    const end = this.end.text();
    if (!this.end.truncated) {
      this.emit(start + end);
      return;
    }
    // A secret that a cut goes through has lost its shape. So mask first, and cut again where no piece can be left.
    const leftOut = Math.ceil((this.total - 2 * this.partBytes) / 1024);
    const gap = `\n[about ${leftOut} KB of output left out]\n`;
    this.write(Buffer.from(maskStreamed(start).slice(0, -SECRET_CHARS) + gap + maskStreamed(end).slice(SECRET_CHARS)));
  }

  private emit(text: string): void {
    if (text) this.write(Buffer.from(maskStreamed(text)));
  }
}

/** The output of one turn, appended to a file: masked, and with its middle left out when it is long. */
export class TurnLog {
  private file: number | undefined;
  private readonly streams: Partial<Record<Stream, CappedStream>> = {};

  constructor(private readonly path: string) {}

  push(chunk: Buffer, stream: Stream): void {
    this.streams[stream] ??= new CappedStream(PART_BYTES[stream], (bytes) => this.write(bytes));
    this.streams[stream].push(chunk);
  }

  close(): void {
    this.streams.stdout?.close();
    this.streams.stderr?.close();
    if (this.file !== undefined) closeSync(this.file);
  }

  private write(bytes: Buffer): void {
    try {
      if (this.file === undefined) {
        mkdirSync(dirname(this.path), { recursive: true });
        this.file = openSync(this.path, 'a', 0o600);
      }
      writeSync(this.file, bytes);
    } catch {
      // A log is not worth a step. If the disk is full, the next write to the ledger says so.
    }
  }
}
