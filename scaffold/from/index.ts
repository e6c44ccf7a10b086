import { cpSync, lstatSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Board } from '../../board-adapter/index.ts';
import { LEDGER_FILE } from '../../src/state/paths.ts';
import { Refusal } from '../../src/system/errors.ts';
import { statIfPresent } from '../../src/system/files.ts';
import { notInstalled } from '../flags.ts';
import { isProjectName, projectNameFor } from '../name.ts';
import type { Workplace } from '../place.ts';
import { asMap, asText, type ForeignLoop } from './foreign-loop.ts';
import { readGoaLoop } from './goaloop.ts';
import { readKiroCrew } from './kirocrew.ts';
import { readLoopGoal } from './loopgoal.ts';

/** A board whose cards lie outside it would still be the original's after a copy. */
function verifyBoardCanMove(dir: string): void {
  const { tasksDir } = new Board(dir).config();
  if (!/^\/|(^|\/)\.\.(\/|$)/.test(tasksDir)) return;
  throw new Refusal(`${join(dir, 'config.yml')}: tasks_dir is outside the board. Move the cards into it first.`);
}

/** Reads another tool's loop from its folder, or from a file in it. Runs nothing and writes nothing. */
export function readForeignLoop(path: string, { cwd, root }: Workplace): ForeignLoop {
  const stats = statIfPresent(path);
  if (!stats) throw new Refusal(`${path} is not there. Give --from the folder of the loop to convert.`);
  const folder = realpathSync(stats.isDirectory() ? path : dirname(path));
  if (statIfPresent(join(folder, LEDGER_FILE))) {
    throw new Refusal(`${folder} is a loop of goal-loop already. Use it with --anchor-dir.`);
  }
  const loop = readKiroCrew(folder) ?? readGoaLoop(folder) ?? readLoopGoal(folder);
  if (!loop) {
    throw new Refusal(
      `${folder} has no loop to convert. Give the folder with KiroCrew's LOOP.md, GoaLoop's goal.md or LoopGoal's .loopgoal.`,
    );
  }
  if (loop.copies.board) verifyBoardCanMove(loop.copies.board);
  const { criteria = [], verify = [], loopSettings } = loop.draft;
  const checks = [...criteria.map(({ command }) => command), ...verify];
  const commands = [...checks, asText(asMap(loopSettings?.agent).command) ?? ':'];
  const needsPerson = [...loop.needsPerson, ...commands.flatMap((command) => notInstalled(command, cwd) ?? [])];
  for (const command of checks.filter((check) => check.includes(root) || check.includes(loop.folder))) {
    needsPerson.push(`"${command}" has an absolute path, so it would not look at a worktree. Make the path relative.`);
  }
  const project = loop.project && (isProjectName(loop.project) ? loop.project : projectNameFor(loop.project));
  return { ...loop, project, needsPerson };
}

/** Copies the board and the history, never over what the anchor has. A link would lead back to the original. */
export function copyState({ copies, needsPerson }: ForeignLoop, anchor: string): void {
  for (const [name, source] of Object.entries(copies)) {
    if (!statIfPresent(source)) continue;
    if (statIfPresent(join(anchor, name))) {
      needsPerson.push(`This loop has its own ${name}, so the original's was not copied.`);
      continue;
    }
    const filter = (path: string): boolean => {
      if (!lstatSync(path).isSymbolicLink()) return true;
      needsPerson.push(`${path} is a link, and was not copied. Copy what it points to if you need it.`);
      return false;
    };
    cpSync(realpathSync(source), join(anchor, name), { recursive: true, filter });
  }
  for (const { file, problem } of copies.board ? new Board(join(anchor, 'board')).list().broken : []) {
    needsPerson.push(`The card ${file} is broken: ${problem}`);
  }
}
