export { isTestCommand } from '../src/anchor/test-command.ts';
