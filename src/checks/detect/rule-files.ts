import { isAbsolute, join, relative, sep } from 'node:path';
import { listIfPresent, statIfPresent } from '../../system/files.ts';

const RULE_FILE =
  /^((agents(\.override)?|agent|claude(\.local)?|gemini|conventions|contributing)\.md|\.(cursor|windsurf|cline)rules)$/i;

/** The folders in which agent tools keep rules, and which of the files there are rules. */
const RULE_FOLDERS: Record<string, RegExp> = {
  '.claude': /^claude\.md$/i,
  '.claude/rules': /\.md$/i,
  '.cursor/rules': /\.mdc?$/i,
  '.github': /^(copilot-instructions|contributing)\.md$/i,
  '.kiro/steering': /\.md$/i,
};

export function isRuleFileName(name: string): boolean {
  return RULE_FILE.test(name);
}

/** The folders from the root down to `cwd`, each as a path from the root. */
export function foldersDownTo(root: string, cwd: string): string[] {
  const below = relative(root, cwd);
  const steps = below === '' || below.split(sep)[0] === '..' || isAbsolute(below) ? [] : below.split(sep);
  return ['.', ...steps.map((_, index) => steps.slice(0, index + 1).join('/'))];
}

/** The files in which a project tells agents its rules, from the root, the most general first. */
export function ruleFiles(root: string, cwd: string): string[] {
  const matching = (folder: string, names: RegExp): string[] =>
    listIfPresent(join(root, folder))
      .filter((name) => names.test(name) && statIfPresent(join(root, folder, name))?.isFile())
      .sort()
      .map((name) => join(folder, name));
  return foldersDownTo(root, cwd).flatMap((folder) => [
    ...matching(folder, RULE_FILE),
    ...Object.entries(RULE_FOLDERS).flatMap(([name, names]) => matching(join(folder, name), names)),
  ]);
}
