import { isAbsolute, join } from 'node:path';
import { simpleCommands } from '../../config/shell.ts';
import { stampOf } from '../file-stamps.ts';
import { turnCommand } from './relocate.ts';

/** The files and folders that the commands name, from the top of the checkout, as far as their words tell. One beside it may be yet to come. */
export function pathsNamedBy(written: string[], root: string, dir: string): string[] {
  const toRoot = dir === '.' ? '.' : dir.replace(/[^/]+/g, '..');
  const commands = written.map((command) => turnCommand(command, [[root, toRoot]]));
  const quoted = commands.flatMap(simpleCommands).flatMap(({ words }) => words.filter((word) => word.includes(' ')));
  // In `npm run build` the last word is a script's name.
  const bare = commands.flatMap((command) => command.replace(/\brun \S+/g, '').match(/[\p{L}\d_.@+/-]+/gu) ?? []);
  const words = [...new Set([...quoted, ...bare])].filter((word) => !isAbsolute(word) && word.length < 256);
  const folders = commands.flatMap((command) =>
    Array.from(command.matchAll(/\bcd ([^\s;&|)]+)/g), ([, to = '']) => join(dir, to)),
  );
  const paths = [dir, ...folders].flatMap((folder) => words.map((word) => join(folder, word).replace(/\/$/, '')));
  return [...new Set(paths)].filter(
    (path) => /[^./]/.test(path) && (path.startsWith('../') || stampOf(root, path) !== 'missing'),
  );
}
