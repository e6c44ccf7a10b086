import { splitNul, tryGit } from '../../../system/git.ts';

/* Which commit of the loop's branch wrote a line, or took it out. */

/** By line number, in the file as `to` has it. Lines from before `from` have none. */
export async function writersOfLines(
  root: string,
  from: string,
  to: string,
  path: string,
): Promise<Map<number, string>> {
  const { stdout } = await tryGit(root, [
    'blame',
    '--incremental',
    '--no-textconv',
    '--ignore-revs-file=',
    `${from}..${to}`,
    '--',
    path,
  ]);
  const writers = new Map<number, string>();
  for (const [, commit = '', first, length] of stdout.matchAll(/^([\da-f]{40,64}) \d+ (\d+) (\d+)$/gm))
    for (let offset = 0; offset < Number(length); offset++) writers.set(Number(first) + offset, commit);
  return writers;
}

/** By a line's text: the commits that took such a line out of these files, oldest first. */
export async function removersOfLines(
  root: string,
  from: string,
  to: string,
  paths: string[],
): Promise<Map<string, string[]>> {
  const removers = new Map<string, string[]>();
  for (const { commit, lines } of await patchesOf(root, [`${from}..${to}`, '--', ...paths]))
    for (const line of lines.filter((each) => each.startsWith('-')))
      removers.set(line.slice(1), [...(removers.get(line.slice(1)) ?? []), commit]);
  return removers;
}

/** The changed lines of the branch's own commits that these words of `git log` choose, oldest first. */
export async function patchesOf(root: string, choice: string[]): Promise<{ commit: string; lines: string[] }[]> {
  const how = [
    '--reverse',
    '--first-parent',
    '--no-merges',
    '--no-show-signature',
    '--no-color',
    '--no-ext-diff',
    '--no-textconv',
    '--no-follow',
  ];
  const { stdout } = await tryGit(root, [
    '--literal-pathspecs',
    'log',
    ...how,
    '-p',
    '-U0',
    '-M',
    '--format=%x00%H',
    ...choice,
  ]);
  return splitNul(stdout).map((block) => {
    const [commit = '', ...lines] = block.split('\n');
    return { commit, lines: lines.filter((line) => /^[+-]/.test(line) && !/^(\+\+\+|---) /.test(line)) };
  });
}
