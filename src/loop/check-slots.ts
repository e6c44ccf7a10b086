import { availableParallelism, cpus } from 'node:os';
import { sleep } from '../system/duration.ts';

const SAMPLE_MS = 100;

function cpuTimes(): { at: number; idle: number; all: number } {
  const times = cpus().map((cpu) => cpu.times);
  const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
  return { at: Date.now(), idle: sum(times.map(({ idle }) => idle)), all: sum(times.flatMap(Object.values)) };
}

/** A test runner uses several cores by itself. More checks start only while a third of the machine is idle. */
export function mayStart(running: number, cores: number, idleShare: number): boolean {
  return running < Math.max(2, cores / 4) || (running < 2 * cores && idleShare > 1 / 3);
}

/** Limits how many checks a runner's workers run at once. They start in the order in which they ask. */
export class CheckSlots {
  private running = 0;
  private sample = cpuTimes();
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

  /** The load is measured from the last start on, so that it includes that check's. */
  private async take(): Promise<void> {
    for (;;) {
      const [now, { at, idle, all }] = [cpuTimes(), this.sample];
      const isMeasured = now.at - at >= SAMPLE_MS;
      if (isMeasured) this.sample = now;
      if (mayStart(this.running, availableParallelism(), isMeasured ? (now.idle - idle) / (now.all - all) : 0)) break;
      await sleep(SAMPLE_MS / 5);
    }
    this.sample = cpuTimes();
    this.running++;
  }
}
