import { sleep } from '../../system/duration.ts';
import { Refusal } from '../../system/errors.ts';
import { runProcess } from '../../system/process.ts';
import { oneLine } from '../../system/text.ts';

export interface PaneView {
  /** The program in the foreground. */
  program: string;
  screen: string;
  /** The person is scrolling or selecting in it. */
  inUse: boolean;
}

/** Terminal interfaces take an Enter that comes with the text for a part of a paste. */
const BEFORE_ENTER_MS = 400;
const QUESTION =
  /[([]y(es)?\/no?[)\]]|\(y\)es\/\(n\)o|do you want to|would you like to|allow (once|execution|this)|^\W*1\.\s+(yes|allow)/im;
const QUESTION_LINES = 12;

/** Enter would answer the question, which is for the person to do. */
export function asksQuestion({ screen }: PaneView): boolean {
  return QUESTION.test(screen.trimEnd().split('\n').slice(-QUESTION_LINES).join('\n'));
}

export class Pane {
  private constructor(readonly id: string) {}

  static async find(target: string): Promise<Pane> {
    // display-message would fall back on some other pane, where capture-pane fails.
    const found = await runProcess('tmux', [
      'capture-pane',
      '-p',
      '-t',
      target,
      ';',
      'display-message',
      '-p',
      '-t',
      target,
      '#{pane_id}',
    ]);
    if (found.ending === 'not-started') throw new Refusal('tmux is not installed. Install it, or leave out --tmux.');
    const id = /^(%\d+)\n$/m.exec(found.stdout.slice(found.stdout.lastIndexOf('\n', found.stdout.length - 2) + 1))?.[1];
    if (found.exitCode !== 0 || !id || !target)
      throw new Refusal(
        `tmux has no pane ${JSON.stringify(target)} (${oneLine(found.stderr)}). List them with: tmux list-panes -a`,
      );
    if (id === process.env.TMUX_PANE)
      throw new Refusal(`${target} is this very pane. Name the one that the agent runs in.`);
    return new Pane(id);
  }

  /** Undefined once the pane has gone. */
  async look(): Promise<PaneView | undefined> {
    const format = '#{pane_dead} #{pane_in_mode} #{pane_current_command}';
    const { exitCode, stdout } = await runProcess('tmux', [
      'display-message',
      '-p',
      '-t',
      this.id,
      format,
      ';',
      'capture-pane',
      '-p',
      '-t',
      this.id,
    ]);
    const [, mode, program = '', screen = ''] = /^0 (\d+) ([^\n]*)\n(.*)$/s.exec(stdout) ?? [];
    return exitCode === 0 && mode ? { program, screen, inUse: mode !== '0' } : undefined;
  }

  async type(line: string): Promise<void> {
    await runProcess('tmux', ['send-keys', '-t', this.id, '-l', '--', line]);
    await sleep(BEFORE_ENTER_MS);
    await runProcess('tmux', ['send-keys', '-t', this.id, 'Enter']);
  }
}
