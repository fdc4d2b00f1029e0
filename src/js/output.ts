// Turns a guest's output into text.
import type { RunOptions } from './run.js';

/** A longer line is printed in pieces, so that output with no line breaks does not pile up. */
const MAX_LINE_LENGTH = 65_536;

export interface Output {
  write(bytes: Uint8Array): void;
  end(): void;
}

/** Gives the text to `onText` as it comes, or else to the console, line by line. */
export function textOutput(onText: ((text: string) => void) | undefined, consoleMethod: 'log' | 'error'): Output {
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  let unfinishedLine = '';

  function deliver(text: string, last: boolean): void {
    if (onText) {
      if (text) onText(text);
      return;
    }
    const lines = text.split('\n');
    lines[0] = unfinishedLine + lines[0];
    unfinishedLine = lines.pop() ?? '';
    if (unfinishedLine.length > (last ? 0 : MAX_LINE_LENGTH)) {
      lines.push(unfinishedLine);
      unfinishedLine = '';
    }
    for (const line of lines) console[consoleMethod](line);
  }

  return {
    write: (bytes) => deliver(decoder.decode(bytes, { stream: true }), false),
    end: () => deliver(decoder.decode(), true),
  };
}

/** A guest's two streams. A callback that throws ends the run as an abort does, so `signal` tells of both. */
export function guestOutput(options: Pick<RunOptions, 'onStdout' | 'onStderr' | 'signal'>) {
  const failed = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, failed.signal]) : failed.signal;
  const stdout = textOutput(options.onStdout, 'log');
  const stderr = textOutput(options.onStderr, 'error');
  const writeTo = (output: Output) => (chunk: Uint8Array) => {
    try {
      if (!failed.signal.aborted) output.write(chunk);
    } catch (error) {
      failed.abort(error);
    }
  };
  return {
    signal,
    onStdout: writeTo(stdout),
    onStderr: writeTo(stderr),
    /** Delivers the rest, and throws if the run was aborted. */
    end(): void {
      failed.signal.throwIfAborted();
      stdout.end();
      stderr.end();
      signal.throwIfAborted();
    },
  };
}
