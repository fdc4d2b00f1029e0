// Runs the command on a pseudo-terminal, and shows what it writes on a real terminal emulator.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import xterm from '@xterm/headless';
import { command } from './cli.js';

/**
 * `line` is for the shell, where `$W` is the command. `lines()` gives the text so far, scrollback first, and `raw()`
 * the bytes. It needs util-linux's `script`.
 */
export function inTerminal(line, { rows = 10, cols = 80, env, cwd } = {}) {
  const screen = new xterm.Terminal({ rows, cols, allowProposedApi: true });
  const child = spawn('script', ['-qefc', `stty rows ${rows} cols ${cols}; ${line}`, '/dev/null'], {
    cwd,
    timeout: 60_000,
    env: { ...process.env, SHELL: '/bin/sh', TERM: 'xterm-256color', NO_COLOR: '', W: command, ...env },
  });
  let raw = '';
  child.stdout.setEncoding('utf8').on('data', (text) => {
    raw += text;
    screen.write(text);
  });
  const { active } = screen.buffer;
  const lines = () => Array.from({ length: active.length }, (_, row) => active.getLine(row).translateToString(true));
  let hasEnded = false;
  const finished = once(child, 'close').then(async ([status]) => {
    await new Promise((resolve) => screen.write('', resolve));
    hasEnded = true;
    return status;
  });
  const shows = async (pattern) => {
    while (!pattern.test(lines().join('\n'))) {
      if (hasEnded) throw new Error(`the terminal never showed ${pattern}:\n${lines().join('\n')}`);
      await setTimeout(20);
    }
  };
  return { screen, lines, raw: () => raw, shows, type: (keys) => child.stdin.write(keys), finished };
}
