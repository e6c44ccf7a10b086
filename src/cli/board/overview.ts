import { ARCHIVED } from '../../../board-adapter/index.ts';
import { boardSummary, groupCards } from '../../../board-adapter/summary.ts';
import { drawBoard } from '../../app/terminal/board.ts';
import { sleep } from '../../system/duration.ts';
import { print, printJson } from '../output.ts';
import { groupLines } from './card-lines.ts';
import { answer, type Context, listAndWarn, type Subcommand } from './subcommand.ts';

const WATCH_EVERY_MS = 500;
const CLEAR_SCREEN = '\x1b[2J\x1b[H';

interface OverviewOptions {
  watch?: boolean;
  groupBy?: string;
}

async function printOverview(context: Context, groupBy: string | undefined): Promise<void> {
  const { board, format } = context;
  const cards = listAndWarn(board).cards.filter((card) => card.status !== ARCHIVED);
  const config = board.config();
  const grouping = groupBy ?? (format === 'compact' ? 'status' : undefined);
  if (grouping) {
    const groups = groupCards(cards, grouping, config);
    answer(context, { groups }, groupLines(groups));
  } else if (format === 'json') {
    printJson(boardSummary(cards, config));
  } else {
    print(drawBoard(cards, config, process.stdout.columns || Number(process.env.COLUMNS) || undefined));
  }
}

/** Bare `goal-loop board`. */
export const overview: Subcommand<OverviewOptions> = {
  declare: (command) =>
    command
      .option('-w, --watch', 'draw again at each change, until Ctrl-C')
      .option('--group-by <field>', 'count by assignee, tag, class, priority or status'),

  async run(context, { watch, groupBy }) {
    if (!watch) return printOverview(context, groupBy);
    for (let drawn = ''; process.stdout.writable; await sleep(WATCH_EVERY_MS)) {
      const { cards, broken } = context.board.list();
      const state = JSON.stringify([cards.map(({ stamp }) => stamp), broken, process.stdout.columns]);
      if (state === drawn) continue;
      drawn = state;
      if (process.stdout.isTTY) process.stdout.write(CLEAR_SCREEN);
      await printOverview(context, groupBy);
    }
  },
};
