import { availableParallelism, cpus } from 'node:os';
import { sleep } from '../system/duration.ts';

const SAMPLE_MS = 100;

function cpuTimes(): { idle: number; all: number } {
  const times = cpus().map((cpu) => cpu.times);
  const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
  return { idle: sum(times.map(({ idle }) => idle)), all: sum(times.flatMap(Object.values)) };
}

/** A test runner uses several cores by itself. More checks start only while half of the machine is idle. */
export function mayStart(running: number, cores: number, idleShare: number): boolean {
  return running < Math.max(2, cores / 4) || (running < 2 * cores && idleShare > 0.5);
}

/** Limits how many checks a runner's workers run at once. They start in the order in which they ask. */
export class CheckSlots {
  private running = 0;
  private last: Promise<void> = Promise.resolve();

  async use<T>(work: () => Promise<T>): Promise<T> {
    this.last = this.last.then(() => this.take());
    await this.last;
    try {
      return await work();
    } finally {
      this.running--;
    }
  }

  private async take(): Promise<void> {
    for (let idleShare = 0; !mayStart(this.running, availableParallelism(), idleShare); ) {
      const before = cpuTimes();
      await sleep(SAMPLE_MS);
      const { idle, all } = cpuTimes();
      idleShare = (idle - before.idle) / (all - before.all);
    }
    this.running++;
  }
}
