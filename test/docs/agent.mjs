// Stands in for Claude Code in the manual's transcripts. Each call plays the next of the steps in its argument's file.
import { execSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';

const [file] = process.argv.slice(2);
const steps = JSON.parse(readFileSync(file, 'utf8'));
const isReview = readFileSync(0, 'utf8').includes('goal-loop: review of');
const { run, files = {}, ...report } = isReview ? { findings: [] } : steps.shift();
writeFileSync(file, JSON.stringify(steps));
for (const [path, text] of Object.entries(files)) writeFileSync(path, text);
if (run) execSync(run);
console.log(JSON.stringify({ type: 'result', subtype: 'success', is_error: false, result: JSON.stringify(report) }));
