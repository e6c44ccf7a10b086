import { onTestFinished } from 'vitest';
import { startCluster } from './cluster.mjs';

export async function useCluster() {
  const cluster = await startCluster();
  onTestFinished(() => cluster.remove());
  return cluster;
}
