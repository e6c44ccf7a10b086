import { basename, join } from 'node:path';
import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { isInstalled } from '../../agents/detect.ts';
import type { Status } from '../../app/views/status.ts';
import { statusOf } from '../../app/views/status.ts';
import { AGENT_NAMES } from '../../config/settings.ts';
import { type Loop, loopAt, restoreLosses } from '../../loop/loop.ts';
import { findLoops, locateLoop } from '../../state/locate.ts';
import { LEDGER_FILE, type LoopPlace } from '../../state/paths.ts';
import { readBytes, statIfPresent } from '../../system/files.ts';
import { findRepository } from '../../system/repository.ts';
import { oneLine } from '../../system/text.ts';
import { explain } from './json.ts';

/** Tells a loop from a finished one of the same name: a ledger starts with the time at which it was made. */
function birthOf({ anchor }: LoopPlace): string {
  return readBytes(join(anchor, LEDGER_FILE), 0, 48).toString('latin1');
}

/** The loops that one server shows. Each stays open, so that its ledger and its cards are parsed once. */
export class Loops {
  /** The loop that the server was started for, if any. */
  readonly first: LoopPlace | undefined;
  private readonly opened = new Map<string, { birth: string; loop: Loop }>();

  constructor(
    readonly cwd: string,
    anchorDir?: string,
  ) {
    this.first = anchorDir === undefined ? undefined : locateLoop({ cwd, anchorDir });
  }

  places(): LoopPlace[] {
    const { first } = this;
    const found = findLoops(this.cwd);
    if (!first || !(statIfPresent(first.anchor) || found.some(({ anchor }) => anchor === first.anchor))) return found;
    return [first, ...found.filter(({ project }) => project !== first.project)];
  }

  open(place: LoopPlace): Loop {
    const known = this.opened.get(place.anchor);
    if (known?.birth === birthOf(place)) {
      restoreLosses(known.loop);
      return known.loop;
    }
    const loop = loopAt(place);
    this.opened.set(place.anchor, { birth: birthOf(place), loop });
    return loop;
  }

  all(): Loop[] {
    return this.places().map((place) => this.open(place));
  }

  find(name: string): Loop | undefined {
    const place = this.places().find(({ project }) => project === name);
    return place && this.open(place);
  }

  named(name: string): Loop {
    const loop = this.find(name);
    if (loop) return loop;
    const message = `There is no loop named ${JSON.stringify(oneLine(name, 80))} here. GET /api/loops lists them.`;
    throw new HTTPException(404, { message });
  }

  /** The loop in a request's path. */
  of(c: Context): Loop {
    return this.named(c.req.param('project') ?? '');
  }
}

export interface RepositoryView {
  name: string;
  git: boolean;
  /** The loop to show first. */
  project: string | null;
  agents: { name: string; installed: boolean }[];
}

/** One loop that cannot be read must not hide the others. */
export type LoopSummary = Status | { project: string; error: string };

export function repositoryView({ cwd, first }: Loops): RepositoryView {
  const repository = findRepository(cwd);
  return {
    name: basename(repository?.root ?? cwd),
    git: repository !== undefined,
    project: first?.project ?? null,
    agents: AGENT_NAMES.map((name) => ({ name, installed: isInstalled({ name }) })),
  };
}

export function summaries(loops: Loops): Promise<LoopSummary[]> {
  const summary = async (place: LoopPlace): Promise<LoopSummary> => {
    try {
      return await statusOf(loops.open(place));
    } catch (error) {
      return { project: place.project, error: explain(error) };
    }
  };
  return Promise.all(loops.places().map(summary));
}
