import type { SourceResult } from '../../checks/findings/finding.ts';
import type { CheckResults } from '../../checks/results.ts';
import type { FrozenSettings } from '../../config/settings.ts';
import type { Loop } from '../../loop/loop.ts';
import type { Worker } from '../../loop/worker.ts';

/** What a source may look at. */
export interface SourceScene {
  loop: Loop;
  worker: Worker;
  /** The checks on the files, each run at most once. */
  results: CheckResults;
  commit: string;
  /** The fingerprints of the findings that have a card. */
  known: Set<string>;
}

/** Where work is found with no agent. Each finding gets a card, which goes to review once the finding is gone. */
export interface Source {
  priority: 'high' | 'medium' | 'low';
  /** Why a card is finished once its finding is gone. */
  proof: string;
  /** Whether its cards wait in backlog, so that they never come before the goal. */
  waitsInBacklog?(frozen: FrozenSettings): boolean;
  /** Undefined where it is switched off. */
  read(scene: SourceScene, frozen: FrozenSettings): Promise<SourceResult | undefined>;
}
