import stringWidth from 'string-width';
import { EventPrinter } from '../app/terminal/events.ts';
import { cyan, dim } from '../app/terminal/style.ts';
import { dollars } from '../app/views/cost.ts';
import type { LoopEvent } from '../app/views/events.ts';
import { formatDuration } from '../system/duration.ts';
import { print } from './output.ts';
import { ProgressPacer } from './progress-pacer.ts';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const REDRAW_MS = 120;
/** A log file gets a taste of a talkative agent, not all of it. */
const ACTIONS_LOGGED_A_CYCLE = 50;

function fit(line: string, width: number): string {
  const letters = [...line].slice(0, width);
  while (stringWidth(letters.join('')) > width) letters.pop();
  return letters.join('');
}

/** Prints a run's events. On a terminal, a line for each worker stays below them; piped, actions are plain lines. */
export class LiveDisplay {
  private readonly printer = new EventPrinter();
  private readonly workers = new Map<number, { action: string; since: number; logged: number }>();
  private readonly live = process.stdout.isTTY === true && process.env.TERM !== 'dumb';
  private timer: NodeJS.Timeout | undefined;
  private readonly pacer = new ProgressPacer();
  private drawn = 0;
  private cost = 0;

  constructor(private readonly several: boolean) {}

  lines(lines: string[]): void {
    this.erase();
    if (lines.length > 0) print(lines.join('\n'));
  }

  event(event: LoopEvent): void {
    if (event.type === 'open')
      this.workers.set(event.worker, { action: 'the agent is at work', since: Date.now(), logged: 0 });
    if (event.type === 'cycle') this.cost += event.cost_usd ?? 0;
    // The opening lines and the summary say these better.
    if (event.type !== 'start' && !(event.type === 'end' && event.reason)) this.lines(this.printer.lines(event));
  }

  action(worker: number, action: string | undefined, by: 'agent' | 'loop'): void {
    const known = this.workers.get(worker) ?? { action: '', since: Date.now(), logged: 0 };
    if (action === undefined) this.workers.delete(worker);
    else this.workers.set(worker, Object.assign(known, { action }));
    if (this.live) this.timer ??= setInterval(() => this.draw(), REDRAW_MS).unref();
    else if (by === 'agent' ? known.logged++ < ACTIONS_LOGGED_A_CYCLE : this.pacer.isDue(worker, action))
      print(`    ${this.several ? `worker ${worker}: ` : ''}${action}`);
  }

  /** Clears the live lines until the next action. */
  rest(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    this.erase();
  }

  private erase(): void {
    if (this.drawn > 0) process.stdout.write(`\x1b[${this.drawn}F\x1b[J`);
    this.drawn = 0;
  }

  private draw(): void {
    const spinner = cyan(SPINNER[Math.floor(Date.now() / REDRAW_MS) % SPINNER.length] ?? '');
    const rows = [...this.workers]
      .slice(0, Math.max(1, (process.stdout.rows || 24) - 2))
      .map(([id, { action, since }]) => {
        const facts = [
          this.several && `worker ${id}`,
          formatDuration(Math.max(1000, Date.now() - since)),
          this.cost > 0 && dollars(this.cost),
          action,
        ];
        return `  ${spinner} ${dim(fit(facts.filter(Boolean).join(' · '), (process.stdout.columns || 80) - 5))}\n`;
      });
    process.stdout.write(`${this.drawn > 0 ? `\x1b[${this.drawn}F\x1b[J` : ''}${rows.join('')}`);
    this.drawn = rows.length;
  }
}
