// Runs Python scripts for python.ts. In a worker, an endless loop leaves the page alive, and can be ended.
import type { PyodideAPI } from 'pyodide';
import createModule from 'wasmscope';
import { profilePyodide } from 'wasmscope/pyodide';
import type { PythonJob, PythonMessage } from './python.js';

type PythonModule = ReturnType<PyodideAPI['pyimport']>;
type Python = { pyodide: PyodideAPI; sys: PythonModule; builtins: PythonModule };

const send = (message: PythonMessage) => postMessage(message);

function streamTo(stream: 'stdout' | 'stderr') {
  const decoder = new TextDecoder();
  return {
    write(bytes: Uint8Array) {
      send({ kind: stream, text: decoder.decode(bytes, { stream: true }) });
      return bytes.length;
    },
  };
}

const failToLoad = (error: Error) => send({ kind: 'failed', error: `cannot load Pyodide: ${error.message}` });

// Pyodide waits for ever if this fails, as the real one does on a host that doesn't know the type of .wasm.
WebAssembly.instantiateStreaming = async (response, imports) => {
  try {
    return await WebAssembly.instantiate(await (await response).arrayBuffer(), imports);
  } catch (error) {
    failToLoad(error as Error);
    throw error;
  }
};

async function load() {
  const { loadPyodide } = (await import(
    new URL('pyodide/pyodide.mjs', import.meta.url).href
  )) as typeof import('pyodide');
  const [Module, pyodide] = await Promise.all([createModule(), loadPyodide()]);
  pyodide.setStdout(streamTo('stdout'));
  pyodide.setStderr(streamTo('stderr'));
  pyodide.setStdin({ stdin: () => null });
  const python = { pyodide, sys: pyodide.pyimport('sys'), builtins: pyodide.pyimport('builtins') };
  // Pyodide runs Python code when it first meets a type, which a profile should not show.
  await run(python, { name: 'empty.py', source: new Uint8Array(), args: [] });
  profilePyodide(Module, pyodide);
  return { Module, python };
}

/** Calls only builtins, so that nothing but the script is in the profile. */
async function run({ pyodide, sys, builtins }: Python, { name, source, args }: PythonJob): Promise<PythonMessage> {
  const flush = () => {
    for (const stream of [sys.stdout, sys.stderr]) stream.flush();
  };
  pyodide.FS.writeFile(name, source); // for tracebacks
  sys.argv = pyodide.toPy([name, ...args]);
  try {
    // From bytes, Python itself deals with a BOM or a coding line.
    const code = builtins.compile(builtins.bytes(pyodide.toPy(source)), name, 'exec');
    const globals = pyodide.toPy({ __name__: '__main__', __file__: name });
    // asyncio.run() needs a stack that the browser can suspend.
    if ('Suspending' in WebAssembly) await builtins.exec.callPromising(code, globals);
    else builtins.exec(code, globals);
    return { kind: 'ended', exitCode: 0 };
  } catch (error) {
    const { type, message } = error as Error & { type?: string };
    if (type !== 'SystemExit') return { kind: 'ended', exitCode: 1, error: message };
    const code = sys.last_exc.code ?? 0;
    return typeof code === 'number'
      ? { kind: 'ended', exitCode: code }
      : { kind: 'ended', exitCode: 1, error: String(code) };
  } finally {
    flush();
  }
}

const ready = load();
ready.then(() => send({ kind: 'ready' }), failToLoad);
self.onmessage = async ({ data }) => {
  const { Module, python } = await ready;
  if (Module.joinProfile(data)) return;
  send(await run(python, data).catch((error): PythonMessage => ({ kind: 'failed', error: String(error) })));
};
