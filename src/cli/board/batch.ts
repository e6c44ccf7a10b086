import { Refusal } from '../../system/errors.ts';
import { count } from '../../system/text.ts';
import { warn } from '../output.ts';
import { answer, type Context, codeOf } from './subcommand.ts';
import { cardIds } from './values.ts';

export interface Changed {
  json: object;
  text: string;
}

/** One id answers with its card. Of several, each is tried whatever became of the others. */
export function changeEach(context: Context, written: string | undefined, change: (id: number) => Changed): void {
  const ids = cardIds(written);
  if (ids.length === 1 && ids[0] !== undefined) {
    const { json, text } = change(ids[0]);
    answer(context, json, text);
    return;
  }
  const results = ids.map((id) => {
    try {
      change(id);
      return { id, ok: true };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (context.format !== 'json') warn(`#${id}: ${error.message}`);
      context.setExitCode(1);
      return { id, ok: false, error: error.message, code: codeOf(error) };
    }
  });
  answer(context, results, `Changed ${results.filter(({ ok }) => ok).length} of ${count(ids.length, 'card')}.`);
}
