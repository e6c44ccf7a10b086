import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import type { TurnResult } from '../../agents/agent.ts';
import { agentWords } from '../../agents/detect.ts';
import { createAgent } from '../../agents/index.ts';
import type { AgentChoice } from '../../config/settings.ts';
import { simpleCommands } from '../../config/shell.ts';
import { formatDuration } from '../../system/duration.ts';
import { statIfPresent } from '../../system/files.ts';
import { tryGit } from '../../system/git.ts';
import { findProgram } from '../../system/installation.ts';
import { endProcessTree, MARKS, newMark } from '../../system/process-tree.ts';
import { renderTemplate } from '../../system/templates.ts';
import { listSome, oneLine } from '../../system/text.ts';
import type { Sandbox } from '../../workspace/sandbox/rules.ts';
import { dollars } from '../views/cost.ts';
import { causeAndFix, type Diagnosis, fault, ok, warning } from './diagnosis.ts';

const TIMEOUT_MS = 3 * 60_000;
const FILE = 'smoke.txt';

/** A file that the command names from the project's folder, and so would not find from any other. */
function projectFileIn(choice: AgentChoice, cwd: string): string | undefined {
  const words = 'command' in choice ? [...simpleCommands(choice.command)].flatMap(({ words }) => words) : [];
  return words.find(
    (word) => /^[\w./ -]{1,200}$/.test(word) && !isAbsolute(word) && statIfPresent(join(cwd, word))?.isFile(),
  );
}

function verdictOn(name: string, result: TurnResult, wrote: boolean, ms: number): Diagnosis {
  const { failure, denied, usage, reply } = result;
  if (failure?.kind === 'limit' || failure?.kind === 'overload')
    return warning('agent', failure.message, 'A loop waits this out. To go on meanwhile, set fallback in LOOP.md.');
  if (failure) {
    const fix = failure.kind === 'network' ? 'Check the network.' : 'Run the agent by hand, and fix what it reports.';
    const namesFix = failure.kind === 'sign-in' || failure.kind === 'billing' || failure.kind === 'missing';
    return namesFix ? fault('agent', ...causeAndFix(failure.message, fix)) : fault('agent', failure.message, fix);
  }
  if (denied.length > 0 && !wrote)
    return fault('agent', `${name} was denied: ${listSome(denied)}`, `Allow shell commands in ${name}'s own settings.`);
  if (!wrote)
    return warning(
      'agent',
      `${name} answered, but did not run the command that it was given. It said: ${oneLine(reply) || 'nothing'}`,
      'Check that it reads its prompt from stdin, and may run commands without asking.',
    );
  const cost = usage.costUsd ? `, for ${dollars(usage.costUsd)}` : '';
  return ok('agent', `${name} answered a real call and ran a command, in ${formatDuration(ms)}${cost}.`);
}

/** One real call, made as a cycle makes it, in a scratch repository. `cwd` is where the agent would work. */
export async function smokeTest(
  choice: AgentChoice,
  cwd: string,
  signal: AbortSignal,
  sandbox?: Sandbox,
): Promise<Diagnosis> {
  const file = projectFileIn(choice, cwd);
  if (file)
    return warning(
      'agent',
      `No call was made: the command names ${file}, which a scratch folder does not have.`,
      'Give its absolute path, or try it with goal-loop run --max-cycles 1.',
    );
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'goal-loop-smoke-')));
  const folder = join(scratch, 'project');
  const mark = newMark();
  try {
    mkdirSync(folder);
    if (findProgram('git')) await tryGit(folder, ['init', '-q', '--template=']);
    const agent = createAgent(choice);
    const started = Date.now();
    const result = await agent.run({
      brief: renderTemplate('smoke.md', { file: FILE }),
      cwd: folder,
      env: { [MARKS]: mark },
      timeoutMs: TIMEOUT_MS,
      sandbox: sandbox && { ...sandbox, root: folder },
      signal,
      logFile: join(scratch, 'agent.log'),
    });
    const name = agentWords(choice.name).replace(/^your/, 'Your');
    return verdictOn(name, result, statIfPresent(join(folder, FILE)) !== undefined, Date.now() - started);
  } finally {
    await endProcessTree({ mark });
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}
