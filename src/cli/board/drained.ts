import { cardJson } from '../../../board-adapter/index.ts';
import { count } from '../../system/text.ts';
import { compactLine } from './card-lines.ts';
import { answer, listAndWarn, type Subcommand } from './subcommand.ts';

const MOST_NAMED = 20;

export const drained: Subcommand<object> = {
  declare: (command) => command.description('exit 0 when no card is left that the loop would work on, and 1 otherwise'),

  async run(context) {
    const { broken } = listAndWarn(context.board);
    const left = context.drained();
    const names = [...broken.map(({ file }) => `${file} [broken]`), ...left.map(compactLine)];
    const more = names.length > MOST_NAMED ? [`… and ${names.length - MOST_NAMED} more`] : [];
    const lines = [`${count(names.length, 'card')} left:`, ...names.slice(0, MOST_NAMED), ...more];
    const problem = await context.blind();
    if (problem) lines.push(`Discovery cannot look, so there may be more: ${problem}`);
    const json = {
      drained: names.length === 0 && !problem,
      problem: problem ?? null,
      left: left.map(cardJson),
      broken,
    };
    answer(context, json, json.drained ? 'The board is drained.' : lines.join('\n  '));
    context.setExitCode(json.drained ? 0 : 1);
  },
};
