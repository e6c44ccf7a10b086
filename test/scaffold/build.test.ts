import { expect, test } from 'vitest';
import { makeRepo } from '../support/repo.ts';

const manifest = (scripts) => ({ 'package.json': JSON.stringify({ scripts }) });
const scaffold = (files) => makeRepo(files).json('scaffold', '--project', 'x', '--goal', 'Fix it', '--dod', 'false');

test.each([
  [manifest({ build: 'tsc src/migrate.ts && echo ready to deploy' }), 'npm run build'],
  [{ Makefile: 'build:\n\tcc -o app app.c\ndeploy: build\n\tscp app host:\n' }, 'make build'],
])('the build of %j must stay green', async (files, build) => {
  expect(await scaffold(files)).toMatchObject({ verify: [build], limits: [] });
});

test.each([
  [manifest({ build: 'prisma migrate deploy && next build' }), 'prisma migrate deploy'],
  [manifest({ build: 'tsc', postbuild: 'npm run db:push' }), 'npm run db:push'],
  [{ Makefile: 'build: image\nimage:\n\t@docker build -t app .\n' }, 'docker build'],
  [{ Makefile: 'build:\n\t$(DOCKER) build .\n' }, 'DOCKER'],
])('the build of %j acts outside the project, and is left out with the reason', async (files, step) => {
  expect(await scaffold(files)).toMatchObject({ verify: [], limits: [expect.stringContaining(step)] });
});
