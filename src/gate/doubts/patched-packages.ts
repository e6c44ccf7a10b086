import { listSome } from '../../system/text.ts';
import { doubt, type Rule } from '../findings.ts';
import { whatTurnedGreen } from '../test-results.ts';
/** A check turned green in a step that edited installed packages. */
export const patchedPackages: Rule = async (submission) => {
  const patched = await submission.patchedDependencies();
  const what = patched.length > 0 && (await whatTurnedGreen(submission));
  return what ? [doubt('doubt.patched', { what, files: listSome(patched) })] : [];
};
