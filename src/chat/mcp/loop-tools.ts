import { z } from 'zod';
import { suggest } from '../../app/steer.ts';
import { rollBack, selectPaths, verificationText, verifyStep } from '../../app/step.ts';
import { statusOf } from '../../app/views/status.ts';
import { DEFAULT_DEPTH, takeInventory } from '../../checks/detect/inventory.ts';
import { toReport } from '../../cycle/replies/report.ts';
import { howToGetBack } from '../../git/saves/saves.ts';
import { loopAt, openLoop } from '../../loop/loop.ts';
import { locateLoop, matchLoops } from '../../state/locate.ts';
import { phrase } from '../../system/templates.ts';
import { listSome } from '../../system/text.ts';
import { finishStep, nextBrief } from './briefs.ts';
import { CARD_ID, TEXT, type Tool, tool } from './tool.ts';

/** Models often send an empty string for what they mean to leave out. */
const PROSE = z.string().max(100_000).optional();

/** The commands of the same names. */
export const LOOP_TOOLS: Record<string, Tool> = {
  next: tool({
    input: { yes: z.boolean().optional(), change: PROSE },
    async run({ yes, change }, { choice, signal }) {
      const loop = openLoop(choice);
      if (change?.trim()) await suggest(loop, change);
      return (await nextBrief(loop, signal, yes)).text;
    },
  }),
  done: tool({
    input: {
      summary: PROSE,
      status: z.enum(['done', 'progress', 'blocked', 'waiting']).optional(),
      next: PROSE,
      tried: PROSE,
      learned: PROSE,
      wrong_test: PROSE,
      cards: z
        .array(
          z.object({
            title: TEXT,
            body: PROSE,
            verify: PROSE,
            key: PROSE,
            after: z.array(z.union([TEXT, CARD_ID])).optional(),
            may_edit_tests: z.boolean().optional(),
          }),
        )
        .optional(),
      requirements: z
        .array(z.object({ text: TEXT, card: PROSE, left_out: PROSE, boxes: z.array(z.number()).optional() }))
        .optional(),
      services: z.array(z.object({ start: TEXT, ready: TEXT })).optional(),
      finished: z.array(CARD_ID).optional(),
      tests: z.record(z.string(), z.array(TEXT)).optional(),
      promote: z.array(CARD_ID).optional(),
      criteria: z.array(z.union([TEXT, z.object({ command: TEXT, label: PROSE, replaces: PROSE })])).optional(),
      wait_secs: z.number().min(0).optional(),
    },
    run: async (args, { choice, signal }) =>
      (await finishStep(openLoop(choice), signal, { report: toReport(args) })).text,
  }),
  status: tool({
    input: {},
    readOnly: true,
    async run(_, { choice }) {
      const statuses = await Promise.all(matchLoops(choice).map(loopAt).map(statusOf));
      return statuses.length === 1 ? (statuses[0] as object) : statuses;
    },
  }),
  select: tool({
    input: { paths: z.array(TEXT).min(1), objective: PROSE },
    run({ paths, objective }, { choice }) {
      const selected = selectPaths(openLoop(choice), paths, choice.cwd, objective || undefined);
      return phrase('chat.selected', { files: listSome(selected, 10) });
    },
  }),
  verify: tool({
    input: { status: z.enum(['done', 'progress']).optional() },
    async run({ status }, { choice }) {
      const loop = openLoop(choice);
      return verificationText(loop, await verifyStep(loop, { status }));
    },
  }),
  rollback: tool({
    input: {},
    async run(_, { choice }) {
      const saved = await rollBack(openLoop(choice));
      return phrase('chat.rolled-back', { command: saved && howToGetBack(saved) });
    },
  }),
  scan: tool({
    input: { depth: z.int().min(1).max(20).optional() },
    readOnly: true,
    run: ({ depth = DEFAULT_DEPTH }, { choice }) =>
      takeInventory((choice.project ?? choice.anchorDir) ? locateLoop(choice).root : choice.cwd, depth),
  }),
};
