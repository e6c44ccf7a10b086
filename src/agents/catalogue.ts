import type { AgentName } from '../config/settings.ts';

export interface KnownAgent {
  program: string;
  /** The arguments under which it speaks ACP, for one that has no adapter. */
  acp?: string;
  /** Variables that it is started with over ACP. */
  env?: NodeJS.ProcessEnv;
  install: string;
  /** Its own folders and files, from the home folder. */
  state: string[];
  /** Its settings files, which may name another address for the model. */
  settings?: string[];
  /** Where its model is, and its sign-in. */
  hosts: string[];
  /** Variables with a token that it signs in with. */
  tokens?: string[];
  /** On macOS it keeps its sign-in in the Keychain, and renews it there. It has no need to with one of these variables. */
  keychainUnless?: string[];
}

const npm = (name: string): string => `npm install -g ${name}`;
const ANY_PROVIDER = ['api.anthropic.com', 'api.openai.com', 'generativelanguage.googleapis.com', 'openrouter.ai'];

export const CATALOGUE: Record<AgentName, KnownAgent> = {
  claude: {
    program: 'claude',
    install: npm('@anthropic-ai/claude-code'),
    state: ['.claude', '.claude.json', '.local/state/claude'],
    settings: ['.claude/settings.json'],
    hosts: ['api.anthropic.com', 'console.anthropic.com', 'platform.claude.com', 'claude.ai'],
    keychainUnless: ['CLAUDE_CODE_OAUTH_TOKEN', 'ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'],
  },
  codex: {
    program: 'codex',
    install: npm('@openai/codex'),
    state: ['.codex'],
    settings: ['.codex/config.toml'],
    hosts: ['api.openai.com', 'auth.openai.com', 'chatgpt.com'],
  },
  opencode: {
    program: 'opencode',
    install: npm('opencode-ai'),
    state: ['.config/opencode', '.local/share/opencode', '.local/state/opencode'],
    settings: ['.config/opencode/opencode.json', '.config/opencode/opencode.jsonc'],
    hosts: [...ANY_PROVIDER, 'opencode.ai', 'models.dev', 'chatgpt.com', 'auth.openai.com', '*.githubcopilot.com'],
  },
  gemini: {
    program: 'gemini',
    install: npm('@google/gemini-cli'),
    state: ['.gemini'],
    hosts: ['generativelanguage', 'cloudcode-pa', 'aiplatform', 'oauth2'].map((name) => `${name}.googleapis.com`),
    keychainUnless: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
  },
  copilot: {
    program: 'copilot',
    acp: '--acp',
    install: npm('@github/copilot'),
    state: ['.copilot'],
    hosts: ['*.githubcopilot.com', 'api.github.com'],
    tokens: ['GH_TOKEN', 'GITHUB_TOKEN'],
    keychainUnless: ['COPILOT_GITHUB_TOKEN', 'GH_TOKEN', 'GITHUB_TOKEN'],
  },
  cursor: {
    program: 'cursor-agent',
    acp: 'acp',
    install: 'see https://cursor.com/cli',
    state: ['.cursor', '.config/cursor', '.local/share/cursor-agent'],
    hosts: ['*.cursor.sh', '*.cursor.com'],
    keychainUnless: ['CURSOR_API_KEY'],
  },
  kiro: {
    program: 'kiro-cli',
    acp: 'acp',
    install: 'see https://kiro.dev/cli',
    state: ['.kiro', '.local/share/kiro-cli'],
    hosts: ['*.kiro.dev', 'q.us-east-1.amazonaws.com'],
  },
  goose: {
    program: 'goose',
    acp: 'acp',
    install: 'see https://github.com/block/goose',
    state: ['.config/goose', '.local/share/goose', '.local/state/goose'],
    hosts: ANY_PROVIDER,
    keychainUnless: ['GOOSE_DISABLE_KEYRING'],
  },
  qwen: {
    program: 'qwen',
    acp: '--acp',
    install: npm('@qwen-code/qwen-code'),
    state: ['.qwen'],
    settings: ['.qwen/settings.json'],
    hosts: ['*.qwen.ai', 'dashscope.aliyuncs.com', 'dashscope-intl.aliyuncs.com'],
  },
  auggie: {
    program: 'auggie',
    acp: '--acp',
    // It would replace its own program while other workers run it.
    env: { AUGMENT_DISABLE_AUTO_UPDATE: '1' },
    install: npm('@augmentcode/auggie'),
    state: ['.augment'],
    hosts: ['*.augmentcode.com'],
  },
};
