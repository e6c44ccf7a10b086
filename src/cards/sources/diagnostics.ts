import { findDiagnostics } from '../../checks/findings/diagnostics.ts';
import { checkContext } from '../../loop/worker.ts';
import type { Source } from './source.ts';

/** What the `verify` commands, such as a compiler or a linter, find fault with. */
export const diagnostics: Source = {
  priority: 'high',
  proof: 'its diagnostics are gone',
  async read({ worker, results }, frozen) {
    if (!frozen.discovery.sources.includes('diagnostics')) return undefined;
    return findDiagnostics(await results.all(frozen.settings.verify), checkContext(worker, frozen));
  },
};
