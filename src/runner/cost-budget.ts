import { type LoopState, settingsOf } from '../state/state.ts';

/** Shares what is left of `max_cost` among the workers, so that turns that run at once cannot each spend it all. */
export class CostBudget {
  private readonly lent = new Map<number, number>();

  constructor(private readonly workers: number) {}

  /** The most that this worker's next turn may cost. Undefined with no bound. */
  lend(state: LoopState, worker: number): number | undefined {
    const { maxCost } = settingsOf(state);
    if (!maxCost) return undefined;
    const out = [...this.lent.values()].reduce((sum, amount) => sum + amount, 0);
    const share = Math.max(0, maxCost - (state.run?.costUsd ?? 0) - out) / (this.workers - this.lent.size);
    this.lent.set(worker, share);
    return share;
  }

  /** To be called once the ledger has what the turn cost. */
  takeBack(worker: number): void {
    this.lent.delete(worker);
  }
}
