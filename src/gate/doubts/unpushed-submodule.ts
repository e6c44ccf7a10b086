import { shellWord } from '../../system/text.ts';
import type { Rule } from '../findings.ts';
import { doubt } from '../findings.ts';

/** A clone cannot fetch a submodule's commit that only this machine has. */
export const unpushedSubmodule: Rule = async ({ unpushed }) =>
  unpushed.map((path) => doubt('doubt.unpushed', { path, word: shellWord(path) }));
