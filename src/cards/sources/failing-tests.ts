import { findFailingTests, testFingerprint } from '../../checks/findings/failing-tests.ts';
import type { Source } from './source.ts';

export const failingTests: Source = {
  priority: 'high',
  proof: 'its test no longer fails',
  async read({ loop, results, known }, frozen) {
    const run = frozen.discovery.sources.includes('tests') ? await results.tests() : undefined;
    if (!run) return undefined;
    const found = findFailingTests(run, known);
    // A flaky test has a card of its own, and must not open and close another with every flip.
    const flaky = new Set(loop.ledger.read().flaky.map(testFingerprint));
    return { ...found, findings: found.findings.filter(({ fingerprint }) => !flaky.has(fingerprint)) };
  },
};
