// Runs Python, on Pyodide.
import type { PyodideAPI } from 'pyodide';
import { profilePyodide } from 'wasmscope/pyodide';
import type { Program } from './program.js';
import harnessSource from './python-harness.py';
import { type Script, serveScripts } from './script-service.js';

type PythonObject = ReturnType<PyodideAPI['pyimport']>;
type Python = { pyodide: PyodideAPI; harness: PythonObject; exec: PythonObject };
type Thrown = Error & { status?: number };

function streamTo(onText: (text: string) => void) {
  const decoder = new TextDecoder();
  return {
    write(bytes: Uint8Array) {
      onText(decoder.decode(bytes, { stream: true }));
      return bytes.length;
    },
  };
}

async function loadPyodide(): Promise<PyodideAPI> {
  const { promise, resolve, reject } = Promise.withResolvers<PyodideAPI>();
  // Pyodide waits for ever if this fails, as the real one does on a host that doesn't know the type of .wasm.
  WebAssembly.instantiateStreaming = async (response, imports) => {
    try {
      return await WebAssembly.instantiate(await (await response).arrayBuffer(), imports);
    } catch (error) {
      reject(error);
      throw error;
    }
  };
  const loader = (await import(new URL('pyodide/pyodide.mjs', import.meta.url).href)) as typeof import('pyodide');
  loader.loadPyodide().then(resolve, reject);
  return promise;
}

/** Only `run` is profiled, and that calls nothing but a builtin. */
function prepare({ pyodide, harness, exec }: Python, { name, bytes, args }: Program): Script {
  let thrown: Thrown | undefined;
  let execArgs: unknown[] | undefined;
  try {
    execArgs = harness.prepare(name, pyodide.toPy(new Uint8Array(bytes)), pyodide.toPy(args)).toJs({ depth: 1 });
  } catch (error) {
    thrown = error as Thrown;
  }
  return {
    async run() {
      if (!execArgs) return;
      try {
        // asyncio.run() needs a stack that the browser can suspend.
        if ('Suspending' in WebAssembly) await exec.callPromising(...execArgs);
        else exec(...execArgs);
      } catch (error) {
        thrown = error as Thrown;
      }
    },
    conclude() {
      if (!thrown || thrown.name === 'PythonError') {
        return harness.conclude(Boolean(thrown)).toJs({ dict_converter: Object.fromEntries });
      }
      // Python itself has ended, by os._exit() or a crash.
      const { status, message } = thrown;
      return { exitCode: status ?? 1, error: status === undefined ? message : undefined, isLast: true };
    },
  };
}

serveScripts(async (module, { onStdout, onStderr }) => {
  const pyodide = await loadPyodide().catch((error: Error) => {
    throw new Error(`cannot load Pyodide: ${error.message}`);
  });
  pyodide.setStdout(streamTo(onStdout));
  pyodide.setStderr(streamTo(onStderr));
  pyodide.setStdin({ stdin: () => null });
  pyodide.runPython(harnessSource);
  const python = { pyodide, harness: pyodide.pyimport('__main__'), exec: pyodide.pyimport('builtins').exec };
  // Pyodide runs Python code when it first meets a type, which a profile should not show.
  const empty = prepare(python, { language: 'python', name: 'empty.py', bytes: new ArrayBuffer(), args: [] });
  await empty.run();
  empty.conclude();
  profilePyodide(module, pyodide);
  return (program) => prepare(python, program);
});
