// Tells the profile of a run that its caller cut short, so that `wasmscope diff` can warn of partial counts.
import type { Core } from './core.js';
import type { RunOptions } from './run.js';

/** The marker is made at once, since the caller may stop the profile before the run has wound down. */
export async function notingInterruption<Options extends Pick<RunOptions, 'onStdout' | 'onStderr' | 'signal'>, Result>(
  core: Core,
  options: Options,
  run: (options: Options) => Promise<Result>,
): Promise<Result> {
  const { signal, onStdout, onStderr } = options;
  const note = () => core.markInterruption();
  const noting = (onText: RunOptions['onStdout']) => (text: string) => {
    try {
      return onText?.(text);
    } catch (error) {
      note();
      throw error;
    }
  };
  if (signal?.aborted) note();
  signal?.addEventListener('abort', note);
  try {
    // Inherited options need the prototype; a worker is sent own properties alone, so those are copied too.
    return await run({
      __proto__: options,
      ...options,
      onStdout: onStdout && noting(onStdout),
      onStderr: onStderr && noting(onStderr),
    });
  } finally {
    signal?.removeEventListener('abort', note);
  }
}
