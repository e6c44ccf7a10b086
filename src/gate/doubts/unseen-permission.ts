import type { Rule } from '../findings.ts';
import { doubt } from '../findings.ts';
import { listPaths, oldForms } from '../test-files/old-forms.ts';

/** Only an agent has said that this card may edit tests: its proposal was accepted unread, with --yes. */
export const unseenPermission: Rule = async (submission) => {
  const { cardSettings, frozen } = submission;
  if (!cardSettings.isUnseen || !cardSettings.mayEditTests || frozen.settings.tests?.allowEdits) return [];
  const edits = (await oldForms(submission)).filter(({ kind, role }) => kind !== 'added' || role === 'settings');
  return edits.length > 0 ? [doubt('doubt.unseen-permission', { files: listPaths(edits) }, edits)] : [];
};
