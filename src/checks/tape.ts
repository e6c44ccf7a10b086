import type { TestRun } from './test-report.ts';

/** The runs of one judging of a step, by what was asked. A second judging of the same files gets them in the same order. */
export class Tape {
  readonly played: Record<string, TestRun[]> = {};

  constructor(private readonly earlier: Record<string, TestRun[]> = {}) {}

  holds(key: string): boolean {
    return (this.earlier[key]?.length ?? 0) > 0;
  }

  async play(key: string, run: () => Promise<TestRun>): Promise<TestRun> {
    const result = this.earlier[key]?.shift() ?? (await run());
    this.played[key] = [...(this.played[key] ?? []), result];
    return result;
  }
}
