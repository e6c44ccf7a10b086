import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { median } from './support.mjs';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const CARDS = 10_000;
const ROUNDS = 5;
const LIMIT_MS = 2000;

function cardText(id) {
  return `---
id: ${id}
title: 'Make the test pass: parses row ${id}'
status: ${['backlog', 'todo', 'review', 'done'][id % 4]}
priority: medium
created: 2026-01-31T09:30:00.123456789Z
updated: 2026-01-31T09:31:00.123456789Z
tags:
    - test
    - fp:${id.toString(16).padStart(12, '0')}
class: standard
---

The test fails in test/rows.test.js:${id}.

Expected the row to have 3 cells, but it has 2.
`;
}

function timed(args, cwd) {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd, env: {}, maxBuffer: 1 << 28 });
  const ms = performance.now() - start;
  if (status !== 0) throw new Error(`node ${args.join(' ')} failed: ${stderr}`);
  return { ms, stdout };
}

export default function boardList() {
  const dir = mkdtempSync(join(tmpdir(), 'goal-loop-bench-'));
  try {
    mkdirSync(join(dir, 'tasks'));
    copyFileSync(join(ROOT, 'test/fixtures/kanban-golden/fresh/kanban/config.yml'), join(dir, 'config.yml'));
    for (let id = 1; id <= CARDS; id++) writeFileSync(join(dir, `tasks/${id}-row.md`), cardText(id));
    const list = [join(ROOT, 'dist/goal-loop.js'), 'board', 'list', '--json', '--dir', dir];
    const measured = [];
    for (let round = 0; round < ROUNDS; round++) {
      const { ms, stdout } = timed(list, dir);
      if (JSON.parse(stdout).length !== CARDS) throw new Error('board list left cards out.');
      measured.push(ms);
    }
    const what = '`board list --json`, 10,000 cards, against two seconds';
    return [{ what, measured: median(measured), floor: LIMIT_MS, unit: 'ms', target: 1 }];
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}
