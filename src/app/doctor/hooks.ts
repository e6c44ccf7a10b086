import { type Diagnosis, fault, ok, warning } from './diagnosis.ts';

const PARTS = { hooks: 'hooks', skills: 'skills', mcp: 'MCP' } as const;
type Part = keyof typeof PARTS;

/** What `install` has put in place. */
export interface Installation {
  clients: ({ name: string; title: string; found: boolean } & Record<Part, string>)[];
  gitHooks: boolean;
  problems: { problem: string; fix: string }[];
}

export function* examineHooks({ clients, gitHooks, problems }: Installation): Generator<Diagnosis> {
  for (const { problem, fix } of problems) yield fault('hooks', problem, fix);
  for (const client of clients.filter(({ found, hooks }) => found || hooks === 'project')) {
    const present = (Object.keys(PARTS) as Part[]).filter((part) => ['project', 'global'].includes(client[part]));
    if (client.hooks === 'missing')
      yield warning(
        'hooks',
        `${client.title} has no hooks, so nothing re-arms its chats. goal-loop run needs none.`,
        `goal-loop install --agent ${client.name}`,
      );
    else if (present.length > 0)
      yield ok('hooks', `${client.title}: ${present.map((part) => `${PARTS[part]} (${client[part]})`).join(', ')}`);
  }
  if (gitHooks) yield ok('hooks', "goal-loop's pre-commit and pre-push hooks are installed.");
}
