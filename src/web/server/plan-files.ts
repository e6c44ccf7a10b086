import { resolve } from 'node:path';
import { realPath } from '../../state/locate.ts';
import { isInside } from '../../state/paths.ts';
import { Refusal } from '../../system/errors.ts';
import { splitNul, tryGit } from '../../system/git.ts';
import { findRepository } from '../../system/repository.ts';
import { oneLine } from '../../system/text.ts';

const MAY_BE_PLAN = /\.(md|markdown|txt|jsonl?|ya?ml|csv)$/i;
const SOUNDS_LIKE_PLAN = /prd|plan|tasks?\b|todo|specs?\b|stories|backlog|roadmap|issues|requirements\.md/i;
const MOST_PLANS = 200;

const topOf = (cwd: string): string => findRepository(cwd)?.root ?? cwd;

/** The files that the page offers as a plan, from the top of the repository: those named like one, then other Markdown. */
export async function likelyPlans(cwd: string): Promise<string[]> {
  const { stdout } = await tryGit(topOf(cwd), ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  const paths = splitNul(stdout).filter((path) => MAY_BE_PLAN.test(path));
  const named = paths.filter((path) => SOUNDS_LIKE_PLAN.test(path));
  return [...new Set([...named, ...paths.filter((path) => /\.md$/i.test(path))])].slice(0, MOST_PLANS);
}

/** The page may name any file of the repository, and no other. */
export function planPath(cwd: string, written: string): string {
  const path = resolve(topOf(cwd), written);
  if (isInside(realPath(topOf(cwd)), realPath(path))) return path;
  throw new Refusal(`${oneLine(written)} is outside the repository. Name a file in it, or paste the plan as the goal.`);
}
