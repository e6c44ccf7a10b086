import { says, steps } from '../support/loop.ts';
import { gitLoop } from '../workspace/support.ts';

/** A run that met its goal with two cards in review, 1 for the file `one` and 2 for `done`. */
export async function finishedRun(...flags: string[]) {
  const loop = await gitLoop();
  await loop.cli('board', 'create', 'Write one', '--status', 'todo');
  const script = steps(`echo 1 > one; ${says({ summary: 'Add one' })}`, `touch done; ${says({ summary: 'Finish' })}`);
  await loop.run(script, ...flags);
  const statuses = async () => (await loop.cards()).sort((a, b) => a.id - b.id).map(({ status }) => status);
  return { ...loop, statuses };
}

/** A run whose only step deleted a marker and nothing else. */
export async function doubtedRun(...flags: string[]) {
  const loop = await gitLoop({ 'app.js': '// TODO: handle errors\nrun();\n', done: '' }, [
    '--dod',
    '! grep -q TODO app.js',
    ...flags,
  ]);
  return { ...loop, result: await loop.once("echo 'run();' > app.js") };
}
