/** Keeps the last bytes of a stream, however long it gets. */
export class Tail {
  private chunks: Buffer[] = [];
  private size = 0;
  private total = 0;

  constructor(private readonly maxBytes: number) {}

  push(chunk: Buffer): void {
    this.total += chunk.length;
    if (this.maxBytes === 0) return;
    this.chunks.push(chunk);
    this.size += chunk.length;
    while (this.chunks[0] && this.size - this.chunks[0].length >= this.maxBytes) {
      this.size -= this.chunks.shift()?.length ?? 0;
    }
  }

  get truncated(): boolean {
    return this.total > this.maxBytes;
  }

  text(): string {
    return Buffer.concat(this.chunks)
      .subarray(Math.max(0, this.size - this.maxBytes))
      .toString();
  }
}
