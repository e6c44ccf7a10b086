import { fileURLToPath } from 'node:url';
import { type CallToolResult, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';
import { findLoops, type LoopChoice, realPath } from '../../state/locate.ts';
import { asInfraError, Refusal } from '../../system/errors.ts';
import { findRepository } from '../../system/repository.ts';
import { maskSecrets, maskValues } from '../../system/secrets.ts';
import { BOARD_TOOLS } from './board-tools.ts';
import { KIROCREW_TOOLS } from './kirocrew.ts';
import { LOOP_TOOLS } from './loop-tools.ts';
import type { Answer, Call, Tool } from './tool.ts';
import { describe, say, WORDS } from './words.ts';

/** Many clients give up on a call after a minute, and some never say so. */
const PATIENCE_MS = 50_000;
const ROOTS_TIMEOUT_MS = 3000;

function resultOf(answer: Answer, isError = false): CallToolResult {
  const masked = (_: string, value: unknown): unknown => (typeof value === 'string' ? maskSecrets(value) : value);
  const text = typeof answer === 'string' ? maskValues(answer) : JSON.stringify(answer, masked);
  return { content: [{ type: 'text', text }], isError };
}

/** Editors start a server in the person's home, and name the open project as a root. */
async function workingFolder({ server }: McpServer): Promise<string> {
  const cwd = process.cwd();
  if (!server.getClientCapabilities()?.roots || findLoops(cwd).length > 0) return cwd;
  const { roots } = await server.listRoots(undefined, { timeout: ROOTS_TIMEOUT_MS }).catch(() => ({ roots: [] }));
  const folders = roots.map(({ uri }) => realPath(fileURLToPath(uri)));
  return folders.find((folder) => findLoops(folder).length > 0) ?? (findRepository(cwd) ? cwd : (folders[0] ?? cwd));
}

async function answerCall(name: string, { run }: Tool, args: object, call: Call): Promise<CallToolResult> {
  try {
    return resultOf(await run({ ...args }, call));
  } catch (error) {
    if (call.signal.aborted && error === call.signal.reason) return resultOf(say('busy', { tool: name }));
    const known = error instanceof Refusal ? error : asInfraError(error);
    if (known) return resultOf(maskSecrets(known.message), true);
    process.stderr.write(`goal-loop hit a bug. Please report it.\n${error instanceof Error ? error.stack : error}\n`);
    throw error;
  }
}

function register(server: McpServer, name: string, tool: Tool, fallback: LoopChoice): void {
  const input = Object.entries({ ...tool.input, project: z.string().optional() });
  const shape = Object.fromEntries(
    input.map(([key, schema]) => [key, (schema as z.ZodType).describe(describe(name, key))]),
  );
  server.registerTool(
    name,
    {
      description: describe(name),
      // KiroCrew's prompts pass arguments that mean nothing here. Anywhere else, an unknown one is a slip.
      inputSchema: name in KIROCREW_TOOLS ? z.object(shape) : z.strictObject(shape),
      annotations: { readOnlyHint: tool.readOnly === true, destructiveHint: false },
    },
    async ({ project, ...args }: Record<string, unknown>, { mcpReq }) => {
      const choice = { ...(project ? { project: String(project) } : fallback), cwd: await workingFolder(server) };
      const patience = new AbortController();
      const timer = setTimeout(() => patience.abort(), PATIENCE_MS);
      const signal = AbortSignal.any([mcpReq.signal, patience.signal]);
      return answerCall(name, tool, args, { choice, signal }).finally(() => clearTimeout(timer));
    },
  );
}

function newServer(version: string, fallback: LoopChoice): McpServer {
  const server = new McpServer({ name: 'goal-loop', version }, { instructions: WORDS.instructions });
  for (const [name, tool] of Object.entries({ ...LOOP_TOOLS, ...BOARD_TOOLS, ...KIROCREW_TOOLS }))
    register(server, name, tool, fallback);
  return server;
}

/** Serves until the client closes stdin, in the revision that it speaks. `fallback` chooses the loop for a call that names none. */
export async function serveMcp(version: string, fallback: LoopChoice): Promise<void> {
  const ended = new Promise((resolve) => process.stdin.once('end', resolve).once('close', resolve));
  const serving = serveStdio(() => newServer(version, fallback));
  await ended;
  await serving.close();
}
