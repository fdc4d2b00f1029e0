// Asks the engine's own stack trace what the probes cannot know: where a trap has left things.

const WASM_FRAME = /([^\s(@]*):wasm-function\[\d+\]/;

function stackLines(limit: number): string[] {
  const errors = Error as { stackTraceLimit?: number; prepareStackTrace?: unknown };
  const { stackTraceLimit, prepareStackTrace } = errors;
  Reflect.set(errors, 'stackTraceLimit', limit);
  Reflect.set(errors, 'prepareStackTrace', undefined);
  const stack = String(new Error().stack);
  Reflect.set(errors, 'stackTraceLimit', stackTraceLimit);
  Reflect.set(errors, 'prepareStackTrace', prepareStackTrace);
  return stack.split('\n');
}

/**
 * Called by the core as a function is being entered. Returns how many imports are open further down the stack, or -1
 * if that function's caller is WebAssembly.
 */
export const openImports = (): number => (readStack(24) < 0 ? -1 : readStack(Number.POSITIVE_INFINITY));

/** A short trace costs less, and is enough to see the caller. */
function readStack(limit: number): number {
  // Each stretch of WebAssembly frames, innermost first, as the modules that its frames are in.
  const stretches: string[][] = [];
  let stretch: string[] | undefined;
  for (const line of stackLines(limit)) {
    const module = WASM_FRAME.exec(line)?.[1];
    if (module === undefined) {
      stretch = undefined;
    } else {
      if (!stretch) {
        stretch = [];
        stretches.push(stretch);
      }
      stretch.push(module);
    }
  }
  // After the core's frames come the one that calls the hook, and the function itself.
  const [innermost = []] = stretches;
  return innermost.filter((module) => module !== innermost[0]).length === 2 ? stretches.length - 1 : -1;
}
