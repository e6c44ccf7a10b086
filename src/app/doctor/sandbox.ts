import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Sandbox } from '../../workspace/sandbox/rules.ts';
import { runInside } from '../../workspace/sandbox/run.ts';
import { type Diagnosis, fault, faultOf, ok } from './diagnosis.ts';

/** Starts the sandbox, and sees that it lets one write through and stops another. */
export async function examineSandbox(sandbox: Sandbox, signal: AbortSignal): Promise<Diagnosis> {
  const root = mkdtempSync(join(tmpdir(), 'goal-loop-doctor-'));
  const guarded = join(root, 'guarded');
  try {
    writeFileSync(guarded, '');
    const trial = { root, guarded: [guarded], opened: sandbox.opened };
    const { exitCode } = await runInside(trial, '/bin/sh', ['-c', 'echo > open && ! (echo > guarded)'], {
      cwd: root,
      signal,
    });
    return exitCode === 0
      ? ok('sandbox', 'It starts, allows a write in the working tree, and blocks one to a guarded file.')
      : fault(
          'sandbox',
          'It starts, but does not keep to its rules.',
          'Use a container in its place, and report this.',
        );
  } catch (error) {
    return faultOf('sandbox', error);
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
