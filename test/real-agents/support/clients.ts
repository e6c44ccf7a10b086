import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { stringify as toToml } from 'smol-toml';
import { type makeRepo, writeFiles } from '../../support/repo.ts';
import { type ClientName, installClient } from './install.ts';
import { type Script, startModel } from './model.ts';

const KEY = 'dummy';

/** For each CLI: the variables and the files in HOME that point it at the model and turn its telemetry off. */
const SET_UPS = {
  claude: (url: string, settings: object) => ({
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_TELEMETRY: '1',
      DISABLE_ERROR_REPORTING: '1',
      DISABLE_AUTOUPDATER: '1',
    },
    files: { '.claude/settings.json': JSON.stringify(settings) },
  }),
  codex: (url: string, settings: object) => ({
    env: { SCRIPTED_API_KEY: KEY },
    files: {
      '.codex/config.toml': toToml({
        model: 'scripted',
        model_provider: 'scripted',
        check_for_update_on_startup: false,
        model_providers: {
          scripted: { name: 'Scripted', base_url: `${url}/v1`, env_key: 'SCRIPTED_API_KEY', wire_api: 'responses' },
        },
        analytics: { enabled: false },
        feedback: { enabled: false },
        features: { plugins: false, apps: false },
        ...settings,
      }),
    },
  }),
  gemini: (url: string, settings: object) => ({
    env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY, GEMINI_MODEL: 'gemini-2.5-pro' },
    files: {
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        ...settings,
      }),
    },
  }),
  opencode: (url: string, settings: object) => ({
    env: {
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      npm_config_offline: 'true',
    },
    files: {
      '.config/opencode/opencode.json': JSON.stringify({
        model: 'scripted/scripted',
        enabled_providers: ['scripted'],
        share: 'disabled',
        provider: {
          scripted: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${url}/v1`, apiKey: KEY },
            models: { scripted: { cost: { input: 3, output: 15 }, limit: { context: 1_000_000, output: 8000 } } },
          },
        },
        ...settings,
      }),
    },
  }),
};

/**
 * Puts the real CLI on the repository's PATH and points it at a new scripted model, which it returns. From then on
 * `repo.env` is all that the CLI needs. `settings` replace top-level keys of the CLI's user settings.
 */
export async function useClient(repo: ReturnType<typeof makeRepo>, name: ClientName, script: Script, settings = {}) {
  symlinkSync(await installClient(name), join(repo.bin, name));
  const model = await startModel(script);
  const { env, files } = SET_UPS[name](model.url, settings);
  writeFiles(repo.home, files);
  // Codex sets up no helper programs in a home that lies inside TMPDIR.
  const TMPDIR = join(repo.outside, 'tmp');
  mkdirSync(TMPDIR, { recursive: true });
  Object.assign(repo.env, env, { TMPDIR });
  return model;
}
