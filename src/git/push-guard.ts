import { splitNul, tryGit } from '../system/git.ts';
import { shellWord } from '../system/text.ts';

const REFUSAL = 'goal-loop-refuses-a-push-during-a-cycle';
const NOWHERE = `url.${REFUSAL}://`;

/**
 * The environment under which a push to any of the repository's remotes fails, while fetches and other
 * repositories work. GIT_CONFIG_KEY_n would not do: some agents drop variables with KEY in their name.
 */
export async function pushGuard(root: string): Promise<NodeJS.ProcessEnv> {
  const urls = splitNul((await tryGit(root, ['config', '-z', '--get-regexp', '^remote\\..*\\.(push)?url$'])).stdout)
    .map((item) => item.split('\n'))
    .map(([key = '', url = '']) => ({ key, url }));
  const rules = urls
    .map(({ key, url }) => {
      if (!key.endsWith('.pushurl')) return `${NOWHERE}.pushInsteadOf=${url}`;
      // Git applies only insteadOf to a push URL, and that would also catch a fetch from the same place.
      const fetched = urls.some((other) => !other.key.endsWith('.pushurl') && other.url.startsWith(url));
      return fetched && !/^https?:/.test(url)
        ? `${key.replace(/pushurl$/, 'receivepack')}=${REFUSAL}`
        : `${NOWHERE}.insteadOf=${url}`;
    })
    .map((rule) => (shellWord(rule) === rule ? `'${rule}'` : shellWord(rule)));
  if (rules.length === 0) return {};
  return { GIT_CONFIG_PARAMETERS: [process.env.GIT_CONFIG_PARAMETERS, ...rules].filter(Boolean).join(' ') };
}
