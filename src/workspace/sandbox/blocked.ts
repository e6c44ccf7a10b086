import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { isInside } from '../../state/paths.ts';
import { oneLine } from '../../system/text.ts';
import type { Rules } from './rules.ts';

/** Writes that programs try in passing, and do well without. */
const HARMLESS = /^\/(dev|proc|sys)\/|\/__pycache__(\/|$)|\/\.git\/opencode$|\/\.claude\.json\.|\/board\/\.cache(\/|$)/;
const SOCKET_REFUSED = /\b(listen|connect) EPERM\b|\b(socket|AF_UNIX)\b.{0,80}Operation not permitted/i;
/** How macOS reports a local port, and how Node does. A Unix socket has a path in that place. */
const LOCAL_PORT_REFUSED =
  /\bdeny\(\d+\) network-bind (?!\/).*|\b(listen|connect) EPERM\b[^/\n]*?(127\.0\.0\.1|0\.0\.0\.0|::).*/g;
const ABOUT_LOCAL_PORTS =
  'The sandbox blocked a local port. On macOS it can open only all of them, those of your own servers too. To do that, add localhost to sandbox.network in LOOP.md.';

function aboutHost(address: string): string {
  const host = oneLine(address.replace(/:(80|443|undefined)$/, ''), 120);
  return `The sandbox blocked a connection to ${host}. To allow it, add it to sandbox.network in LOOP.md.`;
}

function aboutWrite(call: string, path: string, { readOnly }: Rules): string | undefined {
  // `mkdir -p` asks for each folder on its way.
  if (HARMLESS.test(path) || (call.startsWith('mkdir') && existsSync(path))) return undefined;
  const guarded = readOnly.find((folder) => isInside(folder, path));
  if (guarded)
    return `The sandbox blocked a write in ${guarded}. No setting allows that: it is git's, the loop's or yours.`;
  const isNewFile = !existsSync(path) && !call.startsWith('mkdir');
  const place = oneLine(isNewFile && dirname(path) !== homedir() ? dirname(path) : path, 200);
  return `The sandbox blocked a write to ${place}. To allow it, ${isNewFile && place === path ? 'create it and ' : ''}add it to sandbox.write in LOOP.md.`;
}

/**
 * What was blocked, each with the setting that allows it. `notes` are the supervisor's. Linux reports no blocked read or
 * socket, so those are told from what the command printed.
 */
export function blockedMessages(notes: string, output: string, rules: Rules): string[] {
  const reported = notes.split('\n').flatMap((line) => {
    const host = line.match(/^host (.+)/)?.[1];
    const [, call, path] = line.match(/\bdeny(?:\(\d+\))? ((?!file-read|network)\S+) (\/.+)/) ?? [];
    return (host ? aboutHost(host) : call && path && aboutWrite(call, path, rules)) || [];
  });
  const reads = rules.hidden
    .filter((path) => output.includes(path) || notes.includes(path))
    .map((path) => `The sandbox hides ${path}. To let it be read, add it to sandbox.read in LOOP.md.`);
  const sockets = !rules.sockets && SOCKET_REFUSED.test(output.replace(LOCAL_PORT_REFUSED, ''));
  const ports = `${notes}\n${output}`.match(LOCAL_PORT_REFUSED) ? [ABOUT_LOCAL_PORTS] : [];
  return [
    ...new Set([...reported, ...reads, ...ports]),
    ...(sockets
      ? ['The sandbox blocked a Unix socket. To allow them all, set sandbox.sockets to true in LOOP.md.']
      : []),
  ];
}
