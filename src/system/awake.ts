import { existsSync } from 'node:fs';
import { findProgram } from './installation.ts';
import { runProcess } from './process.ts';

/** In the order to try them. Each watches this process, so it ends by itself even after a SIGKILL. */
function inhibitors(): [program: string, args: string[]][] {
  const pid = String(process.pid);
  const caffeinate = findProgram('caffeinate');
  if (caffeinate && !findProgram('systemd-inhibit')) return [[caffeinate, ['-i', '-w', pid]]];
  const hasBus = process.env.DBUS_SYSTEM_BUS_ADDRESS || existsSync('/run/dbus/system_bus_socket');
  const inhibit = hasBus && findProgram('systemd-inhibit');
  if (!inhibit) return [];
  const rest = ['--who=goal-loop', '--why=A loop is running', 'tail', `--pid=${pid}`, '-f', '/dev/null'];
  // A remote session is often allowed to hold off idleness but not sleep.
  return ['idle:sleep', 'idle'].map((what) => [inhibit, [`--what=${what}`, ...rest]]);
}

async function inhibitUntil(signal: AbortSignal): Promise<void> {
  for (const [program, args] of inhibitors()) await runProcess(program, args, { signal, keepBytes: 0 });
}

/** Keeps the machine from sleeping where the system offers a way. Call the result to let it sleep, and to let Node exit. */
export function keepAwake(): () => Promise<void> {
  const release = new AbortController();
  const held = inhibitUntil(release.signal).catch(() => {});
  return () => {
    release.abort();
    return held;
  };
}
