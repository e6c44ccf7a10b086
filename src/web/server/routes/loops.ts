import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import * as z from 'zod/mini';
import { scaffold } from '../../../../scaffold/scaffold.ts';
import { adopt } from '../../../app/review.ts';
import { cycleDetail } from '../../../app/views/cycle.ts';
import { eventsSoFar } from '../../../app/views/history.ts';
import { loopView, saveStartChoices } from '../../../app/views/loop.ts';
import { reportOf } from '../../../app/views/report/report.ts';
import { reportMarkdown } from '../../../app/views/report/report-markdown.ts';
import { statusOf } from '../../../app/views/status.ts';
import { AGENT_FIELDS } from '../control.ts';
import { flag, numberIn, orConflict, readBody, send, text, texts, whole } from '../json.ts';
import type { Loops } from '../loops.ts';
import { repositoryView, summaries } from '../loops.ts';
import { likelyPlans, planPath } from '../plan-files.ts';

const GOAL_FIELDS = {
  goal: z.optional(text),
  goal_is_plan: z.optional(flag),
  plan: z.optional(text),
  workers: z.optional(whole),
  worktree: z.optional(flag),
  project: z.optional(text),
  dod: z.optional(texts),
  tests: z.optional(text),
  verify: z.optional(texts),
  target: z.optional(texts),
  protect: z.optional(texts),
  score: z.optional(text),
  better: z.optional(text),
  score_goal: z.optional(text),
  allow_test_edits: z.optional(flag),
  discovery: z.optional(text),
  sandbox: z.optional(flag),
  ...AGENT_FIELDS,
};

/** Making a loop, and looking at one. */
export function loopRoutes(loops: Loops): Hono {
  return new Hono()
    .get('/repository', (c) => send(c, repositoryView(loops)))
    .get('/plans', async (c) => send(c, await likelyPlans(loops.cwd)))
    .get('/loops', async (c) => send(c, await summaries(loops)))
    .post('/loops', async (c) => {
      const { score_goal, allow_test_edits, agent_cmd, goal_is_plan, plan, workers, worktree, ...rest } =
        await readBody(c, GOAL_FIELDS);
      const { project, created, warnings } = await scaffold({
        ...rest,
        ...{ scoreGoal: score_goal, allowTestEdits: allow_test_edits, agentCmd: agent_cmd, cwd: loops.cwd },
        ...{ goalIsPlan: goal_is_plan, plan: plan && planPath(loops.cwd, plan) },
      });
      if (created) saveStartChoices(loops.named(project), { workers, worktree });
      return send(c, { project, created, warnings }, created ? 201 : 200);
    })
    .get('/loops/:project', async (c) => {
      const loop = loops.of(c);
      return send(c, await loopView(loop, await statusOf(loop)));
    })
    .get('/loops/:project/events', (c) =>
      send(c, eventsSoFar(loops.of(c)).slice(numberIn('from', c.req.query('from') ?? '0'))),
    )
    .get('/loops/:project/report', async (c) => send(c, { markdown: reportMarkdown(await reportOf(loops.of(c))) }))
    .get('/loops/:project/cycles/:cycle', async (c) => {
      const cycle = numberIn('The cycle', c.req.param('cycle'));
      const detail = await cycleDetail(loops.of(c), cycle);
      if (!detail) throw new HTTPException(404, { message: `There is no finished cycle ${cycle}.` });
      return send(c, detail);
    })
    .post('/loops/:project/cycles/:cycle/adopt', async (c) => {
      await readBody(c, {});
      const commit = await orConflict(adopt(loops.of(c), numberIn('The cycle', c.req.param('cycle')), 'dashboard'));
      return send(c, { message: `The step is on the branch as ${commit.slice(0, 7)}.`, commit });
    });
}
