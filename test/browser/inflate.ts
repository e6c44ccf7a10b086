import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const STATUSES = ['backlog', 'todo', 'review', 'done'];

/** Makes a long history of a loop that has run one cycle, by repeating that cycle's entries. */
export function inflate(anchor, { cards, cycles }) {
  const ledger = join(anchor, 'ledger.jsonl');
  const first = readFileSync(ledger, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ cycle }) => cycle === 1);
  for (let cycle = 2; cycle <= cycles; cycle++)
    appendFileSync(ledger, first.map((entry) => `${JSON.stringify({ ...entry, cycle })}\n`).join(''));
  const now = new Date().toISOString();
  for (let id = 2; id <= cards; id++) {
    const fields = `id: ${id}\ntitle: Chore ${id}\nstatus: ${STATUSES[id % 4]}\npriority: medium`;
    const text = `---\n${fields}\ncreated: ${now}\nupdated: ${now}\n---\n\n${'Some words. '.repeat(80)}\n`;
    writeFileSync(join(anchor, `board/tasks/${String(id).padStart(3, '0')}-chore-${id}.md`), text);
  }
}
