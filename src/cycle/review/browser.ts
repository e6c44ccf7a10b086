import { copyFileSync, mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, dirname, join, resolve } from 'node:path';
import type { Loop } from '../../loop/loop.ts';
import { realPath } from '../../state/locate.ts';
import { isInside } from '../../state/paths.ts';
import type { CardAnswer } from '../../state/review.ts';
import { readBytes, statIfPresent, writeAtomic } from '../../system/files.ts';
import { findProgram } from '../../system/installation.ts';
import { shellWord } from '../../system/text.ts';
import type { ProjectCopy } from '../../workspace/copy/project-copy.ts';

/* The reviewer drives the person's own Chrome or Chromium, headless and with no profile, through Playwright's CLI. */

const BROWSERS = [
  ...['google-chrome', 'google-chrome-stable', 'chromium', 'chromium-browser'],
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
];
const MOST_SCREENSHOT_BYTES = 10 << 20;
const PNG_START = Buffer.from('\x89PNG', 'latin1');

/** `CHROME_PATH` names another. */
export function findBrowser(): string | undefined {
  const { CHROME_PATH } = process.env;
  return (CHROME_PATH ? [CHROME_PATH] : BROWSERS).map((name) => findProgram(name)).find(Boolean);
}

/** The variables under which an agent in this copy finds `playwright-cli`. All that it keeps goes with the copy. */
export function browserEnv(copy: ProjectCopy, browser: string, path = ''): NodeJS.ProcessEnv {
  const cli = join(dirname(createRequire(import.meta.url).resolve('playwright-core/package.json')), 'cli.js');
  const bin = join(copy.folder, '.browser');
  const settings = {
    PLAYWRIGHT_MCP_EXECUTABLE_PATH: browser,
    PLAYWRIGHT_MCP_HEADLESS: 'true',
    PLAYWRIGHT_MCP_ISOLATED: 'true',
    // Chromium refuses its own sandbox to root.
    PLAYWRIGHT_MCP_SANDBOX: `${process.getuid?.() !== 0}`,
    PWTEST_DAEMON_SESSION_DIR: join(bin, 'sessions'),
  };
  const words = [...Object.entries(settings).map(([name, value]) => `${name}=${value}`), process.execPath, cli, 'cli'];
  writeAtomic(join(bin, 'playwright-cli'), `#!/bin/sh\nexec env ${words.map(shellWord).join(' ')} "$@"\n`, 0o755);
  return { PATH: `${bin}${delimiter}${path}` };
}

/** Its path in the anchor. */
export function screenshotFile(card: number): string {
  return `screenshots/card-${card}.png`;
}

/** Keeps the picture that an answer names, if it is a PNG file in the reviewer's copy. Returns its path in the anchor. */
export function keepScreenshot(
  { anchor }: Loop,
  { root }: ProjectCopy,
  dir: string,
  { id, screenshot }: CardAnswer,
): string | undefined {
  const file = screenshot && realPath(resolve(root, dir, screenshot));
  const stats = file && isInside(realPath(root), file) ? statIfPresent(file) : undefined;
  if (!file || !stats?.isFile() || stats.size > MOST_SCREENSHOT_BYTES) return undefined;
  if (!readBytes(file, 0, PNG_START.length).equals(PNG_START)) return undefined;
  const path = screenshotFile(id);
  mkdirSync(dirname(join(anchor, path)), { recursive: true });
  copyFileSync(file, join(anchor, path));
  return path;
}
