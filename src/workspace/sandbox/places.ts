import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { readIfPresent, statIfPresent } from '../../system/files.ts';

/* Where tools keep their caches, and where people keep their secrets. */

const CACHES =
  `.npm .cache Library/Caches .local/share/pnpm/store .local/state/pnpm Library/pnpm/store .pnpm-store .yarn/berry
  .bun/install/cache .local/share/uv .cargo/registry .cargo/git go/pkg .m2/repository .gradle/caches .gradle/daemon
  .gradle/native .gradle/wrapper .nuget/packages .gem .bundle/cache .config/go/telemetry`.split(/\s+/);
const CACHE_VARIABLES = `XDG_CACHE_HOME npm_config_cache YARN_CACHE_FOLDER UV_CACHE_DIR PIP_CACHE_DIR GOCACHE GOMODCACHE
  CARGO_TARGET_DIR`.split(/\s+/);

/** From the home folder, on macOS. `gh` and git keep their tokens there. A program that cannot read it finds no item. */
export const KEYCHAINS = 'Library/Keychains';

const SECRETS =
  `.ssh .gnupg .aws .azure .kube .oci .docker/config.json .config/gcloud .config/gh .config/glab-cli .config/hub
  .config/op .config/doctl .config/rclone .config/sops .config/git/credentials .git-credentials .netrc .pgpass .my.cnf .pypirc
  .cargo/credentials .cargo/credentials.toml .gem/credentials .terraform.d .terraformrc .vault-token .password-store .s3cfg
  .boto .local/share/keyrings .cache/huggingface/token .bash_history .zsh_history .mozilla .config/google-chrome
  .config/chromium Library/Cookies .claude/.credentials.json .codex/auth.json .gemini/oauth_creds.json
  .local/share/opencode/auth.json`.split(/\s+/);
/** These name files with credentials. */
const SECRET_FILE_VARIABLES = ['GOOGLE_APPLICATION_CREDENTIALS', 'AWS_SHARED_CREDENTIALS_FILE', 'KUBECONFIG'];

export const SECRET_VARIABLES: string[] = `AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AZURE_CLIENT_SECRET
  CLOUDSDK_AUTH_ACCESS_TOKEN GH_TOKEN GITHUB_TOKEN GITLAB_TOKEN NPM_TOKEN VAULT_TOKEN SSH_AUTH_SOCK TEMPORAL_API_KEY
  TEMPORAL_TLS_CLIENT_KEY_DATA`.split(/\s+/);

export const homeOf = (env: NodeJS.ProcessEnv): string => env.HOME || homedir();

/** A path as a person writes it: from `base`, or from their home with `~`. */
export function expandPath(path: string, base: string, env: NodeJS.ProcessEnv): string {
  return resolve(
    base,
    path.replace(/^(~|\$HOME)(?=\/|$)/, () => homeOf(env)),
  );
}

/** A sandbox can open only what is there, and nothing inside can make it. */
export function makeFolder(path: string): void {
  try {
    mkdirSync(path, { recursive: true });
  } catch {
    // It is a file, or could not be written outside the sandbox either.
  }
}

export function packageCaches(env: NodeJS.ProcessEnv): string[] {
  const home = homeOf(env);
  const named = CACHE_VARIABLES.flatMap((name) => (env[name]?.startsWith('/') ? env[name] : []));
  const first = ['.npm', '.cache', ...(statIfPresent(join(home, '.cargo')) ? ['.cargo/registry'] : [])];
  for (const path of [...named, ...first.map((name) => join(home, name))]) makeFolder(path);
  return [...new Set([...CACHES.map((name) => join(home, name)), ...named])].filter(statIfPresent);
}

export function secretPaths(env: NodeJS.ProcessEnv): string[] {
  const home = homeOf(env);
  // Without a token it only names the registry, which an install needs.
  const npmrc = /_auth|_password/.test(readIfPresent(join(home, '.npmrc')) ?? '') ? ['.npmrc'] : [];
  return [
    ...[...SECRETS, KEYCHAINS, ...npmrc].map((name) => join(home, name)),
    ...SECRET_FILE_VARIABLES.flatMap((name) => (env[name]?.startsWith('/') ? env[name].split(':') : [])),
  ];
}
