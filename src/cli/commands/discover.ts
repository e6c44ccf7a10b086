import type { Command } from 'commander';
import { type Discovery, discover } from '../../app/check.ts';
import { dim } from '../../app/terminal/style.ts';
import { openLoop } from '../../loop/loop.ts';
import type { LoopChoice } from '../../state/locate.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { count, oneLine } from '../../system/text.ts';
import { withLoopOptions } from '../options.ts';
import { print, warn } from '../output.ts';
import type { SetExitCode } from '../program.ts';

type Flags = LoopChoice & { dryRun?: boolean; check?: boolean; json?: boolean };

const FINDINGS_SHOWN = 20;

function asJson({ findings, plan, problems }: Discovery): object {
  return {
    findings: findings.map(({ source, fingerprint, title, files }) => ({ source, fingerprint, title, files })),
    new: plan.create.map(({ fingerprint }) => fingerprint),
    reopened: plan.reopen.map(({ id }) => id),
    gone: plan.gone.map(({ id }) => id),
    over_cap: plan.overCap,
    problems,
  };
}

function asLines({ findings, plan }: Discovery, { check, dryRun }: Flags): string[] {
  const row = (what: string, title: string): string => `${dim(what.padEnd(16))}${oneLine(title)}`;
  const total = `${count(findings.length, 'finding')}.`;
  if (check) return [...findings.slice(0, FINDINGS_SHOWN).map(({ source, title }) => row(source, title)), total];
  const made = `${count(plan.create.length, 'new card')}${dryRun ? ' would be made' : ''}.`;
  return [
    ...plan.create.map(({ source, title }) => row(`new ${source}`, title)),
    ...plan.reopen.map(({ id, title }) => row(`back: card ${id}`, title)),
    ...plan.gone.map(({ id, title }) => row(`gone: card ${id}`, title)),
    `${total} ${made}${plan.overCap > 0 ? ` ${plan.overCap} more wait for a later pass (max_new_cards in GOAL.md).` : ''}`,
  ];
}

async function run(flags: Flags): Promise<number> {
  const discovery = await discover(openLoop(flags), { apply: !flags.dryRun && !flags.check });
  for (const problem of discovery.problems) warn(maskSecrets(problem));
  print(maskSecrets(flags.json ? JSON.stringify(asJson(discovery), null, 2) : asLines(discovery, flags).join('\n')));
  return flags.check && (discovery.findings.length > 0 || discovery.blind) ? 1 : 0;
}

export function define(command: Command, setExitCode: SetExitCode): void {
  withLoopOptions(command)
    .option('--dry-run', 'show what would change on the board')
    .option('--check', 'change nothing, and exit 1 if there is any finding: for use as a criterion')
    .option('--json', 'print JSON')
    .action(async (flags: Flags) => setExitCode(await run(flags)));
}
