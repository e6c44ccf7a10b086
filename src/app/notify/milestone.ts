export interface Milestone {
  kind: 'blocked' | 'hold' | 'wait' | 'end' | 'message';
  project: string;
  message: string;
}

const HEADLINES: Record<Milestone['kind'], string> = {
  blocked: 'a card is blocked',
  hold: 'the loop holds',
  wait: 'the loop waits',
  message: 'a message from the agent',
  end: 'the loop has stopped',
};

export function headline({ kind, project }: Milestone): string {
  return `goal-loop ${project}: ${HEADLINES[kind]}`;
}

export function fullText(milestone: Milestone): string {
  return `${headline(milestone)}\n${milestone.message}`;
}

/** Slack and Linux desktops read these three as markup. */
export function escapeMarkup(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
