import { readCommandFindings } from '../../checks/findings/command-source.ts';
import type { Source } from './source.ts';

/** What the person's own commands list, such as open tickets. */
export const commands: Source = {
  priority: 'medium',
  proof: 'its command no longer lists it',
  async read({ results }, { discovery }) {
    return discovery.commands.length > 0 ? readCommandFindings(await results.all(discovery.commands)) : undefined;
  },
};
