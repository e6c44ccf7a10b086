import { findProgram } from './installation.ts';
import { runProcess } from './process.ts';

interface Copier {
  program: string;
  args?: string[];
  /** The variable that shows that its display is there. */
  needs?: string;
  env?: NodeJS.ProcessEnv;
  encoding?: BufferEncoding;
}

const COPIERS: Copier[] = [
  { program: 'pbcopy', env: { LC_ALL: 'en_US.UTF-8' } },
  { program: 'wl-copy', needs: 'WAYLAND_DISPLAY' },
  { program: 'xclip', args: ['-selection', 'clipboard'], needs: 'DISPLAY' },
  { program: 'xsel', args: ['--clipboard', '--input'], needs: 'DISPLAY' },
  { program: 'clip.exe', encoding: 'utf16le' },
];

/** Answers whether the text reached a clipboard. */
export async function copyToClipboard(text: string): Promise<boolean> {
  for (const { program, args = [], needs, env, encoding } of COPIERS) {
    const file = (!needs || process.env[needs]) && findProgram(program);
    if (!file) continue;
    // On X11 and Wayland the clipboard lives in a child that the program leaves behind.
    const options = { input: Buffer.from(text, encoding), env, leaveChildren: true, timeoutMs: 3000 };
    if ((await runProcess(file, args, options)).exitCode === 0) return true;
  }
  return false;
}
