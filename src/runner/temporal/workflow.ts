import { ActivityCancellationType, proxyActivities } from '@temporalio/workflow';
import type { Receipt, Ticket } from './jobs.ts';

const { work } = proxyActivities<{ work(ticket: Ticket): Promise<Receipt> }>({
  // A turn and a check keep to their own limits.
  startToCloseTimeout: '7 days',
  // A worker sends two heartbeats in this time.
  heartbeatTimeout: '30 seconds',
  retry: { maximumAttempts: 5, initialInterval: '1 second' },
  // A stopped agent's files still come back, to be saved.
  cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
});

/** One turn, or one run of checks. Temporal gives it to a worker, and to another if that one dies. */
export function goalLoopJob(ticket: Ticket): Promise<Receipt> {
  return work(ticket);
}
