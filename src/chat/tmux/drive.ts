import { join } from 'node:path';
import type { Loop } from '../../loop/loop.ts';
import { findStopFile } from '../../loop/stop-file.ts';
import { selectorOf } from '../../state/locate.ts';
import { LEDGER_FILE } from '../../state/paths.ts';
import { sleep } from '../../system/duration.ts';
import { InfraError, Refusal } from '../../system/errors.ts';
import { statIfPresent } from '../../system/files.ts';
import { isAlive } from '../../system/process-id.ts';
import { boundChat, TMUX_CHAT } from '../binding.ts';
import { type ChatReply, chatNext } from '../chat.ts';
import { endTurn } from '../end-turn.ts';
import { unfinishedJob } from '../job.ts';
import { endedReply } from '../reply.ts';
import { chatText } from '../words.ts';
import { asksQuestion, Pane } from './pane.ts';

export interface TmuxOptions {
  target: string;
  /** How long the pane must show the same text to count as idle. */
  idleMs: number;
  /** How to start goal-loop, where it is not on PATH. */
  command: string | undefined;
  signal: AbortSignal;
  tell(line: string): void;
}

const POLL_MS = 500;

class Driver {
  constructor(
    private readonly loop: Loop,
    private readonly pane: Pane,
    /** The agent's program, as tmux names it. */
    private readonly program: string,
    private readonly options: TmuxOptions,
  ) {}

  async drive(first: ChatReply): Promise<ChatReply> {
    const { loop, pane, options } = this;
    let [reply, rearmed] = [first, undefined as number | undefined];
    while (reply.state !== 'ended' && reply.state !== 'confirm') {
      if (reply.state !== 'brief') {
        options.tell(reply.message ?? '');
        await this.untilChange(reply);
      } else if (await this.untilIdle()) {
        // One fixed line: a brief holds the project's text, which a pane that has fallen back to its shell would run.
        await pane.type(chatText('tmux', { select: selectorOf(loop), command: options.command ?? 'goal-loop' }));
        options.tell(`Cycle ${reply.cycle}: nudged ${pane.id}.`);
        rearmed = reply.cycle ?? undefined;
        this.idleSince = undefined;
        await this.untilIdle();
      }
      if (!this.drives()) return endedReply(loop);
      reply = await endTurn(loop, '', rearmed, { signal: options.signal, waitMs: 0 });
      if (reply.verdict)
        options.tell(`Cycle ${reply.verdict.cycle}: ${reply.verdict.outcome}. ${reply.verdict.reason}`);
    }
    return reply;
  }

  private idleSince: { screen: string; at: number } | undefined;

  private drives(): boolean {
    return boundChat(this.loop.ledger.read()) === TMUX_CHAT;
  }

  private async mustEnd(): Promise<boolean> {
    this.options.signal.throwIfAborted();
    return !this.drives() || (await findStopFile(this.loop)) !== undefined;
  }

  /** False where the loop must end first. */
  private async untilIdle(): Promise<boolean> {
    const { idleMs, signal, tell } = this.options;
    for (let told = false; !(await this.mustEnd()); await sleep(Math.min(POLL_MS, idleMs / 4), signal)) {
      const view = await this.pane.look();
      if (!view) throw this.gone('has closed');
      const job = unfinishedJob(this.loop);
      if (view.screen !== this.idleSince?.screen || view.inUse || (job && isAlive(job.process)))
        this.idleSince = { screen: view.screen, at: Date.now() };
      if (Date.now() - this.idleSince.at < idleMs) continue;
      if (view.program !== this.program) throw this.gone(`now runs ${view.program}, not ${this.program}`);
      if (!asksQuestion(view)) return true;
      if (!told) tell(`${this.pane.id} seems to be asking you something. Nothing is typed until you answer it.`);
      told = true;
    }
    return false;
  }

  private async untilChange({ until }: ChatReply): Promise<void> {
    const size = (): number | undefined => statIfPresent(join(this.loop.anchor, LEDGER_FILE))?.size;
    const [before, deadline] = [size(), until ? Date.parse(until) : Number.POSITIVE_INFINITY];
    while (size() === before && Date.now() < deadline && !(await this.mustEnd()))
      await sleep(POLL_MS, this.options.signal);
  }

  private gone(how: string): InfraError {
    return new InfraError(
      `The pane ${this.pane.id} ${how}. The step is still in the files: start the agent and nudge it again, or run goal-loop stop.`,
    );
  }
}

/** Drives the agent in a pane until the loop ends or needs its criteria confirmed. An abort ends it with a throw. */
export async function driveByTmux(loop: Loop, options: TmuxOptions): Promise<ChatReply> {
  const pane = await Pane.find(options.target);
  const view = await pane.look();
  if (!view) throw new Refusal(`The program in ${options.target} has ended. Start the agent there first.`);
  const bound = boundChat(loop.ledger.read());
  if (bound && bound !== TMUX_CHAT)
    throw new Refusal(
      `A chat with hooks drives ${loop.project}, and needs no typing. To take over, run goal-loop stop${selectorOf(loop)}.`,
    );
  const first = await chatNext(loop, { chat: TMUX_CHAT, signal: options.signal, waitMs: 0 });
  return new Driver(loop, pane, view.program, options).drive(first);
}
