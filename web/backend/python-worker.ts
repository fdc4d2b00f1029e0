// Runs Python, on Pyodide.
import type { PyodideAPI } from 'pyodide';
import { profilePyodide } from 'wasmscope/pyodide';
import type { Ending, Program } from './program.js';
import { serveScripts } from './script-service.js';

type PythonModule = ReturnType<PyodideAPI['pyimport']>;
type Python = { pyodide: PyodideAPI; sys: PythonModule; builtins: PythonModule };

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

/** Calls only builtins, so that nothing but the script is in the profile. */
async function run({ pyodide, sys, builtins }: Python, { name, bytes, args }: Program): Promise<Ending> {
  const source = new Uint8Array(bytes);
  pyodide.FS.writeFile(name, source); // for tracebacks
  sys.argv = pyodide.toPy([name, ...args]);
  try {
    // From bytes, Python itself deals with a BOM or a coding line.
    const code = builtins.compile(builtins.bytes(pyodide.toPy(source)), name, 'exec');
    const globals = pyodide.toPy({ __name__: '__main__', __file__: name });
    // asyncio.run() needs a stack that the browser can suspend.
    if ('Suspending' in WebAssembly) await builtins.exec.callPromising(code, globals);
    else builtins.exec(code, globals);
    return { exitCode: 0 };
  } catch (error) {
    const { type, message } = error as Error & { type?: string };
    if (type !== 'SystemExit') return { exitCode: 1, error: message };
    const code = sys.last_exc.code ?? 0;
    return typeof code === 'number' ? { exitCode: code } : { exitCode: 1, error: String(code) };
  } finally {
    for (const stream of [sys.stdout, sys.stderr]) stream.flush();
  }
}

serveScripts(async (module, { onStdout, onStderr }) => {
  const pyodide = await loadPyodide().catch((error: Error) => {
    throw new Error(`cannot load Pyodide: ${error.message}`);
  });
  pyodide.setStdout(streamTo(onStdout));
  pyodide.setStderr(streamTo(onStderr));
  pyodide.setStdin({ stdin: () => null });
  const python = { pyodide, sys: pyodide.pyimport('sys'), builtins: pyodide.pyimport('builtins') };
  // Pyodide runs Python code when it first meets a type, which a profile should not show.
  await run(python, { language: 'python', name: 'empty.py', bytes: new ArrayBuffer(), args: [] });
  profilePyodide(module, pyodide);
  return (program) => run(python, program);
});
