import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { scaffold } from '../../../scaffold/scaffold.ts';
import type { AgentName } from '../../config/settings.ts';
import { type Loop, openLoop } from '../../loop/loop.ts';
import { writeAtomic } from '../../system/files.ts';
import { git } from '../../system/git.ts';
import { packagePath } from '../../system/installation.ts';
import { shellWord } from '../../system/text.ts';

export interface DemoOptions {
  /** Absent: the scripted agent. */
  agent?: AgentName | undefined;
  /** How long the scripted agent takes over a step. */
  stepMs: number;
}

/** The project's files carry it, so that npm packs them as they are and no test runner takes them for ours. */
const SUFFIX = '.txt';

/** In the repository's own settings, so that the commands that a person tries afterwards work too. */
const GIT_SETTINGS = {
  'user.name': 'goal-loop demo',
  'user.email': 'demo@goal-loop.invalid',
  'commit.gpgsign': 'false',
  'core.hooksPath': '.git/hooks',
  'core.autocrlf': 'false',
  'core.excludesFile': devNull,
  'core.attributesFile': devNull,
};

/** From here on, nothing that this process starts sees the person's git settings. */
function shutOutGitSettings(): void {
  for (const name of Object.keys(process.env)) {
    if (name.startsWith('GIT_') && name !== 'GIT_EXEC_PATH') delete process.env[name];
  }
  Object.assign(process.env, { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' });
}

async function commitProject(root: string): Promise<void> {
  const source = packagePath('templates', 'demo', 'project');
  for (const path of readdirSync(source, { recursive: true, encoding: 'utf8' })) {
    if (path.endsWith(SUFFIX)) writeAtomic(join(root, path.slice(0, -SUFFIX.length)), readFileSync(join(source, path)));
  }
  await git(root, ['init', '-q', '--template=', '--initial-branch=main']);
  for (const setting of Object.entries(GIT_SETTINGS)) await git(root, ['config', ...setting]);
  await git(root, ['add', '-A']);
  await git(root, ['commit', '-q', '-m', 'Add up, print and split a bill']);
}

/** Makes a throw-away repository with failing tests and a plan, and the loop that is to fix it. */
export async function makeDemo({ agent, stepMs }: DemoOptions): Promise<Loop> {
  shutOutGitSettings();
  mkdirSync(tmpdir(), { recursive: true });
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'goal-loop-demo-')));
  const script = [process.execPath, packagePath('templates', 'demo', 'agent.mjs'), String(stepMs)];
  try {
    await commitProject(root);
    const { anchor } = await scaffold({
      cwd: root,
      project: 'demo',
      plan: 'TODO.md',
      tests: 'node --test',
      ...(agent ? { agent } : { agentCmd: script.map(shellWord).join(' ') }),
    });
    return openLoop({ anchorDir: anchor, cwd: root });
  } catch (error) {
    rmSync(root, { recursive: true, force: true });
    throw error;
  }
}
