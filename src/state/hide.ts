import { dirname, join } from 'node:path';
import { statIfPresent, writeAtomic } from '../system/files.ts';
import { HOME_FOLDER } from './paths.ts';

/**
 * Prettier and markdownlint read no .gitignore below the top of a project, but they go by the settings that are nearest
 * to each file. Prettier asks for a pragma in no JSON file, so it is told that all is YAML.
 */
const HIDING_FILES = {
  '.gitignore': '*\n',
  '.prettierrc.yaml': 'requirePragma: true\nparser: yaml\n',
  '.markdownlint.yaml': 'default: false\n',
};

/** Keeps the loop's folder from git, and from the project's own formatter and linter. */
export function hideAnchor(anchor: string, root: string): void {
  const home = join(root, HOME_FOLDER);
  const write = (folder: string, [name, text]: [string, string]): void => {
    if (!statIfPresent(join(folder, name))) writeAtomic(join(folder, name), text);
  };
  for (const file of Object.entries(HIDING_FILES)) write(dirname(anchor) === home ? home : anchor, file);
  write(anchor, ['.gitignore', HIDING_FILES['.gitignore']]);
}
