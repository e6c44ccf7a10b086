/** One task of a plan, whatever its format. */
export interface Task {
  id?: string | undefined;
  title: string;
  body: string;
  /** `later` is deferred or optional. Only an open task is work. */
  state: 'open' | 'done' | 'later';
  priority?: string | undefined;
  parent?: Task | undefined;
  /** The heading that it stands under. Tasks of two phases never share a brief. */
  phase?: string | undefined;
  /** The ids that the plan names as its dependencies. */
  after: string[];
  /** What the format's own order has it wait for. A named dependency beats it. */
  follows?: Task[] | undefined;
}

export interface TaskList {
  format: string;
  /** In the order of work. */
  tasks: Task[];
  /** All that the file says besides its tasks. */
  context: string;
  /** What the person should know of how it was read. */
  notes?: string[];
  /** A parent with no text of its own is finished when its parts are. */
  hasGroups?: boolean;
  /** Its shape is mixed or unknown, so it has no tasks yet: all of it is context, which the planning cycle reads. */
  needsPlanner?: boolean;
}

const FINISHED = /^(done|completed?|closed|finished|review|cancell?ed|tombstone|archived|duplicate|won.?t.?(do|fix))$/i;
const PUT_OFF = /^(deferred|draft|pinned|on.hold|icebox)$/i;

export function stateOf(status: string | undefined = ''): Task['state'] {
  return FINISHED.test(status.trim()) ? 'done' : PUT_OFF.test(status.trim()) ? 'later' : 'open';
}

/** The paragraphs that are not empty, each under its label if it has one. */
export function paragraphs(...parts: [label: string, text: string | string[] | undefined][]): string {
  return parts
    .flatMap(([label, given = '']) => {
      const text = Array.isArray(given) ? given.map((item) => `- ${item}`).join('\n') : given.trim();
      return text ? `${label && `${label}:\n`}${text}` : [];
    })
    .join('\n\n');
}
