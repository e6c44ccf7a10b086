import { AS_THE_LOOP } from '../../git/saves/saves.ts';
import { InfraError } from '../../system/errors.ts';
import { type GitOptions, git, NO_HOOKS, tryGit } from '../../system/git.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { oneLine } from '../../system/text.ts';

const TRANSFER_MS = 30 * 60_000;

/** The exchange repository, as one clone reaches it. */
export class Exchange {
  constructor(
    private readonly cwd: string,
    readonly url: string,
  ) {}

  /** Sets these refs, and deletes those whose commit is empty. */
  async push(refs: [ref: string, commit: string][], signal?: AbortSignal): Promise<void> {
    const flags = ['-q', '--force', '--no-verify', '--no-follow-tags', '--no-signed', '--recurse-submodules=no'];
    await this.reach(['push', ...flags, '--', this.url, ...refs.map(([ref, commit]) => `${commit}:${ref}`)], {
      signal,
    });
  }

  /** Brings a ref's objects. The next fetch then knows by `keepAs` what is here already. */
  async fetch(ref: string, keepAs?: string, signal?: AbortSignal): Promise<void> {
    const flags = ['-q', '--no-tags', '--no-auto-gc', '--no-recurse-submodules'];
    await this.reach(['fetch', ...flags, '--', this.url, keepAs ? `+${ref}:${keepAs}` : ref], { signal });
  }

  async list(prefix: string): Promise<[ref: string, commit: string][]> {
    const rows = (await this.reach(['ls-remote', '--', this.url, `${prefix}*`]))
      .split('\n')
      .map((row) => row.split('\t'));
    return rows.flatMap(([commit = '', ref = '']): [string, string][] =>
      ref.startsWith(prefix) ? [[ref, commit]] : [],
    );
  }

  private async reach(args: string[], options: GitOptions = {}): Promise<string> {
    const { exitCode, stdout, output } = await tryGit(this.cwd, [...NO_HOOKS, ...args], {
      timeoutMs: TRANSFER_MS,
      ...options,
    });
    if (exitCode === 0) return stdout;
    throw new InfraError(
      maskSecrets(
        `git ${args[0]} failed on the exchange ${this.url}: ${oneLine(output, 400)} Check that this machine can push to it with no prompt.`,
      ),
    );
  }
}

/** The tree of the files as they are, without the ignored ones. */
export async function snapshot(root: string, env?: NodeJS.ProcessEnv): Promise<string> {
  await tryGit(root, ['add', '-A', '--ignore-errors'], { env });
  return git(root, ['write-tree'], { env });
}

export function wrap(root: string, tree: string, parent: string | undefined, message: string): Promise<string> {
  const args = ['commit-tree', '--no-gpg-sign', ...(parent ? ['-p', parent] : []), tree];
  return git(root, args, { input: message, env: AS_THE_LOOP });
}

export async function unwrap(root: string, commit: string): Promise<{ tree: string; parent: string; message: string }> {
  const text = await git(root, ['cat-file', 'commit', commit]);
  const [, tree = '', parent = ''] = text.match(/^tree (\w+)\n(?:parent (\w+)\n)?/) ?? [];
  return { tree, parent, message: text.slice(text.indexOf('\n\n') + 2) };
}
