const NEWLINE = 10;

/** Splits a stream into lines. A line over the limit is skipped, so memory stays flat whatever comes. */
export class Lines {
  private parts: Buffer[] = [];
  private size = 0;

  constructor(
    private readonly maxBytes: number,
    private readonly onLine: (line: string) => void,
  ) {}

  push(chunk: Buffer): void {
    let from = 0;
    for (let at = chunk.indexOf(NEWLINE); at !== -1; at = chunk.indexOf(NEWLINE, from)) {
      this.add(chunk.subarray(from, at));
      this.endLine();
      from = at + 1;
    }
    this.add(chunk.subarray(from));
  }

  /** Also for the end of the stream, whose last line may have no newline. */
  endLine(): void {
    const { parts, size } = this;
    this.parts = [];
    this.size = 0;
    if (size > 0 && size <= this.maxBytes) this.onLine(Buffer.concat(parts).toString());
  }

  private add(part: Buffer): void {
    this.size += part.length;
    if (this.size > this.maxBytes) this.parts.length = 0;
    else if (part.length > 0) this.parts.push(part);
  }
}
