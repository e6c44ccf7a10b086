import { tryGit } from '../system/git.ts';
import { shellWord } from '../system/text.ts';

const NOWHERE = 'url.goal-loop-refuses-a-push-during-a-cycle://';

/**
 * The environment under which a push to any of the repository's remotes fails, while fetches and other
 * repositories work. GIT_CONFIG_KEY_n would not do: some agents drop variables with KEY in their name.
 */
export async function pushGuard(root: string): Promise<NodeJS.ProcessEnv> {
  const rules = (await tryGit(root, ['config', '-z', '--get-regexp', '^remote\\..*\\.(push)?url$'])).stdout
    .split('\0')
    .filter(Boolean)
    .map((item) => {
      const [key = '', url = ''] = item.split('\n');
      // Git does not apply pushInsteadOf to a push URL of its own.
      return `${NOWHERE}.${key.endsWith('.pushurl') ? 'insteadOf' : 'pushInsteadOf'}=${url}`;
    })
    .map((rule) => (shellWord(rule) === rule ? `'${rule}'` : shellWord(rule)));
  if (rules.length === 0) return {};
  return { GIT_CONFIG_PARAMETERS: [process.env.GIT_CONFIG_PARAMETERS, ...rules].filter(Boolean).join(' ') };
}
