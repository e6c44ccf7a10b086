import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { makeRepo } from '../support/repo.ts';
import { useClient } from './support/clients.ts';

const PAGE = `<button onclick="this.textContent = \\'Clicked \\' + 6 * 7">Count</button>`;
const SERVER = `require('http').createServer((_, response) => response.setHeader('content-type', 'text/html').end('${PAGE}')).listen(process.env.GOAL_LOOP_PORT, '127.0.0.1');`;
const PLAN = {
  requirements: [{ text: 'A button counts', card: 'page' }],
  cards: [{ key: 'page', title: 'Serve a page with the button' }],
  services: [{ start: 'node server.js', ready: 'curl -sf http://127.0.0.1:$GOAL_LOOP_PORT' }],
};

function review(results: string[]) {
  if (results.length === 0)
    return { shell: 'playwright-cli open http://127.0.0.1:$GOAL_LOOP_PORT && playwright-cli snapshot' };
  const [, ref] = /button "Count" \[ref=(\w+)\]/.exec(results[0]) ?? expect.unreachable(results[0]);
  if (results.length === 1)
    return {
      shell: `playwright-cli click ${ref} && playwright-cli snapshot && playwright-cli screenshot --filename=card-1.png`,
    };
  const answer = { id: 1, met: true, evidence: `I saw ${/Clicked \d+/.exec(results[1])}`, screenshot: 'card-1.png' };
  return { text: JSON.stringify({ findings: [], cards: [answer] }) };
}

test('the reviewer uses the proposed service in a browser, and its screenshot is kept with the card', async () => {
  const repo = makeRepo({ 'README.md': 'A counter\n' });
  await useClient(repo, 'claude', ({ prompt, toolResults }) => {
    if (prompt.includes('goal-loop: review of x')) return review(toolResults);
    if (prompt.includes('propose criteria and cards')) return { text: JSON.stringify(PLAN) };
    return toolResults.length === 0
      ? { shell: `cat > server.js <<'END'\n${SERVER}\nEND` }
      : { text: '{"status": "done"}' };
  });
  if (process.env.CHROMIUM) repo.env.CHROME_PATH = process.env.CHROMIUM;

  const run = await repo.cli(
    'run',
    '--project',
    'x',
    '--goal',
    'Add a button that counts',
    '--agent',
    'claude',
    '--yes',
  );
  expect(run.code, run.output).toBe(0);
  const reviewer = { met: true, evidence: 'I saw Clicked 42', screenshot: 'screenshots/card-1.png' };
  expect(await repo.json('review')).toMatchObject([{ proven: true, reviewer }]);
  expect(readFileSync(repo.path('.goal-loop/x/screenshots/card-1.png')).length).toBeGreaterThan(1000);
  expect(repo.git('diff', '--name-only', 'main', 'goal-loop/x')).toBe('server.js');
});
