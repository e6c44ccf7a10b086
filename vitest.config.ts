import { configDefaults, defineConfig } from 'vitest/config';

// These suites need more than Node and git, so each has a command of its own.
const suites = {
  runners: 'test/real-runners',
  agents: 'test/real-agents',
  browser: 'test/browser',
  forge: 'test/forge',
  distributed: 'test/distributed',
};
const limits = { testTimeout: 180_000, hookTimeout: 600_000 };

const SLOW = 'test/**/*.slow.test.ts';
const elsewhere = [...configDefaults.exclude, 'test/fixtures/**', ...Object.values(suites).map((dir) => `${dir}/**`)];
// Commands run in the test's process, and a worker loads the source once for all its files.
const inProcess = { ...limits, isolate: false, provide: { built: false } };

export default defineConfig({
  test: {
    globalSetup: ['test/support/build.ts'],
    maxWorkers: '100%',
    projects: [
      { test: { ...inProcess, name: 'core', include: ['test/**/*.test.ts'], exclude: [...elsewhere, SLOW] } },
      { test: { ...inProcess, name: 'slow', include: [SLOW], exclude: elsewhere } },
      ...Object.entries(suites).map(([name, dir]) => ({
        test: { ...limits, name, include: [`${dir}/**/*.test.ts`], provide: { built: true } },
      })),
    ],
  },
});
