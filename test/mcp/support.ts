import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { expect, onTestFinished } from 'vitest';
import { makeLoop } from '../support/loop.ts';
import { BIN } from '../support/repo.ts';

/** The SDK's own client, connected to the built server. `ok` and `refused` give a tool's text, and check which it was. */
export async function connect(repo, { cwd = repo.dir, root = '', args = [] as string[] } = {}) {
  const client = new Client({ name: 'test', version: '1' }, { capabilities: root ? { roots: {} } : {} });
  if (root) client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(root).href }] }));
  onTestFinished(() => client.close());
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [BIN, 'mcp', ...args], cwd, env: repo.env }),
  );
  const caller =
    (isError: boolean) =>
    async (name: string, input = {}) => {
      const result = await client.callTool({ name, arguments: input });
      expect(result.isError, result.content[0].text).toBe(isError);
      return result.content[0].text;
    };
  const ok = caller(false);
  return { client, ok, refused: caller(true), data: async (name, input = {}) => JSON.parse(await ok(name, input)) };
}

/** A loop whose goal is the file `done`, and a client of its server. */
export async function connectedLoop(flags: string[] = []) {
  const loop = await makeLoop({ 'a.txt': 'a\n' }, ['--dod', 'test -f done', ...flags]);
  return { ...loop, ...(await connect(loop)) };
}
