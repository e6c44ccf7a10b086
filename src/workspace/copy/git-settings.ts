import { resolve } from 'node:path';
import { statIfPresent } from '../../system/files.ts';
import { git, splitNul, tryGit } from '../../system/git.ts';

/** One line of git's settings. A key with no value means true. */
export type Setting = [key: string, value: string | undefined];

/** These describe one git folder, or bring in settings that are listed anyway. */
const NOT_INHERITED =
  /^(core\.(bare|worktree|repositoryformatversion|fsmonitor|splitindex)|extensions\.(worktreeconfig|refstorage)|remote\..*\.pushurl)$|^(include|includeif|branch)\./;

/** Global ones are taken too, since the person's settings may include others for the folder that the clone is in. */
const PINNED = /^(user|author|committer|gpg)\.|^(commit\.gpgsign|core\.hookspath)$/;

const PUSH_REFUSAL = 'goal-loop-refuses-a-push-during-a-cycle://';

/** A workspace must leave nothing running, and must not repack what it borrows. */
const OWN_SETTINGS: Setting[] = [
  ['core.repositoryformatversion', '1'],
  ['core.bare', 'false'],
  ['core.logallrefupdates', 'true'],
  ['core.fsmonitor', 'false'],
  ['gc.auto', '0'],
  ['maintenance.auto', 'false'],
];

function parseSetting(item: string): Setting {
  const end = item.indexOf('\n');
  return end === -1 ? [item, undefined] : [item.slice(0, end), item.slice(end + 1)];
}

async function settingsByOrigin(cwd: string): Promise<{ origin: string; setting: Setting }[]> {
  const items = splitNul(await git(cwd, ['config', '--list', '--show-origin', '-z']));
  return items.flatMap((origin, at) => (at % 2 === 0 ? { origin, setting: parseSetting(items[at + 1] ?? '') } : []));
}

/** A remote that is a folder may be named from the top of the checkout. */
function withAbsoluteUrl(root: string, [key, value]: Setting): Setting {
  const isFolder = /^(remote|submodule)\..*\.url$/.test(key) && value && statIfPresent(resolve(root, value));
  return [key, isFolder ? resolve(root, value) : value];
}

/**
 * What git would not know in another folder: the repository's own settings, and those that the person's global ones
 * include only for this folder, such as the identity that they use at work. A push to any remote fails under them.
 */
export async function settingsForClone(root: string): Promise<Setting[]> {
  const everywhere = new Set((await settingsByOrigin('/')).map(({ origin }) => origin));
  const inherited = (await settingsByOrigin(root))
    .filter(({ origin, setting: [key] }) => (!everywhere.has(origin) || PINNED.test(key)) && !NOT_INHERITED.test(key))
    .map(({ setting }) => withAbsoluteUrl(root, setting));
  const noPush = inherited.flatMap(([key]): Setting[] =>
    /^remote\..*\.url$/.test(key) ? [[key.replace(/url$/, 'pushurl'), PUSH_REFUSAL]] : [],
  );
  return [...inherited, ...noPush, ...OWN_SETTINGS];
}

/** The person's global settings, with all that they include. */
export async function globalSettings(): Promise<Setting[]> {
  const { stdout } = await tryGit('/', ['config', '--global', '--includes', '--list', '-z']);
  return splitNul(stdout)
    .map(parseSetting)
    .filter(([key]) => !/^include(if)?\./.test(key));
}

const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

/** The text of a git settings file. */
export function settingsText(settings: Setting[]): string {
  const lines = settings.map(([key, value]) => {
    const [section, ...rest] = key.split('.');
    const name = rest.pop();
    const heading = rest.length > 0 ? `${section} ${quoted(rest.join('.'))}` : section;
    return `[${heading}]\n\t${name}${value === undefined ? '' : ` = ${quoted(value)}`}\n`;
  });
  return lines.join('');
}
