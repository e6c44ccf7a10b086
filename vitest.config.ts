import { configDefaults, defineConfig } from 'vitest/config';

// These suites need more than Node and git, so each has a command of its own.
const suites = { runners: 'test/real-runners', agents: 'test/real-agents', browser: 'test/browser' };
const limits = { testTimeout: 180_000, hookTimeout: 600_000 };

export default defineConfig({
  test: {
    globalSetup: ['test/support/build.ts'],
    maxWorkers: '100%',
    projects: [
      {
        test: {
          ...limits,
          name: 'core',
          include: ['test/**/*.test.ts'],
          exclude: [...configDefaults.exclude, 'test/fixtures/**', ...Object.values(suites).map((dir) => `${dir}/**`)],
        },
      },
      ...Object.entries(suites).map(([name, dir]) => ({ test: { ...limits, name, include: [`${dir}/**/*.test.ts`] } })),
    ],
  },
});
