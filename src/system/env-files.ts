import { type Dirent, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { decodeText } from './text.ts';

export interface Variable {
  name: string;
  value: string;
}

const ENV_FILE = /^\.env([.-].*)?$|\.env$/i;
/** These are made to be committed, and their values only show the form. */
const TEMPLATE = /\b(example|sample|template|dist)\b/i;
const NOT_THE_PROJECTS = /^(\.git|\.goal-loop|node_modules|\.?venv|vendor|target|__pycache__)$/;
const MOST_FOLDERS = 5000;
const MOST_BYTES = 1 << 20;

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** Git cannot list them, since they are mostly ignored. The folders nearest to the top are searched first. */
function findEnvFiles(root: string): string[] {
  const folders = ['.'];
  const files: string[] = [];
  for (const folder of folders) {
    for (const entry of entriesOf(join(root, folder))) {
      const { name } = entry;
      if (!entry.isDirectory() && ENV_FILE.test(name) && !TEMPLATE.test(name)) files.push(join(folder, name));
      if (entry.isDirectory() && !NOT_THE_PROJECTS.test(name) && folders.length < MOST_FOLDERS)
        folders.push(join(folder, name));
    }
  }
  return files;
}

/** Some password managers put a named pipe there, and reading that would wait for the person. */
function textOf(path: string): string {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= MOST_BYTES ? decodeText(readFileSync(path)).replace(/\r\n?/g, '\n') : '';
  } catch {
    return '';
  }
}

/**
 * Node ends a value at `#` and at `\"`, where a shell, Compose and python-dotenv go on. The project may use either, so
 * the text is parsed a second time with private characters in their place.
 */
function bothReadings(text: string): [string, string | undefined][] {
  const shielded = text.replace(/(?<=[^\s"'#])#/g, '\uE000').replaceAll('\\"', '\uE001');
  return [text, shielded]
    .flatMap((reading) => Object.entries(parseEnv(`${reading}\n`) as NodeJS.Dict<string>))
    .map(([name, value]) => [name, value?.replaceAll('\uE000', '#').replaceAll('\uE001', '"')]);
}

/** What the `.env` files of a project and of its packages set. */
export function variablesInFiles(root: string): Variable[] {
  return findEnvFiles(root).flatMap((file) =>
    // Node 20 takes a line that sets nothing for the start of the next name.
    bothReadings(textOf(join(root, file))).map(([name, value = '']) => ({
      name: name.replace(/.*\s/s, ''),
      value,
    })),
  );
}
