// What the truth suite runs, and how each is loaded. This runs in Node and in a page alike.

const inNode = typeof window === 'undefined';
const inCheckout = (path) => new URL(`../../${path}`, import.meta.url);

/** @returns {Promise<Uint8Array>} */
export async function readBytes(path) {
  if (inNode) return (await import('node:fs/promises')).readFile(inCheckout(path));
  return (await fetch(inCheckout(path))).bytes();
}

const readText = async (path) => new TextDecoder().decode(await readBytes(path));

async function loadExport(bytes) {
  return (await WebAssembly.instantiate(bytes)).instance.exports.run;
}

async function importSqlJs() {
  const src = inCheckout('node_modules/sql.js/dist/sql-wasm.js');
  if (inNode) return (await import(src)).default;
  await new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement('script'), { src, onload, onerror }));
  });
  return window.initSqlJs;
}

async function loadSqlJs(wasmBinary) {
  const db = new (await (await importSqlJs())({ wasmBinary })).Database();
  db.run(`create table t(a, b, c); with recursive n(i) as (select 1 union all select i + 1 from n where i < 20000)
    insert into t select i, i * 7919 % 10007, json_object('name', 'row ' || (i % 977), 'size', i / 3.0) from n`);
  return () =>
    db.exec(`select c ->> 'name' as name, count(distinct b), avg(c ->> 'size') from t group by name order by 3;
      select a, sum(b) over (order by b rows 5 preceding) from t where c like '%77%'`);
}

const benchProgram = (name) => ({ file: `build/guests/${name}-bench.wasm`, load: loadExport });

/**
 * `load` is given the bytes of `file`, and resolves to a function that does the same work at each call.
 * @type {Record<string, {file: string, load(bytes: Uint8Array): Promise<() => unknown>}>}
 */
export const MODULES = {
  ...Object.fromEntries(['chase', 'tiny', 'micro', 'mixed', 'sqlite', 'lua'].map((name) => [name, benchProgram(name)])),
  'sql.js': { file: 'node_modules/sql.js/dist/sql-wasm.wasm', load: loadSqlJs },
};

const luaScript = (name) => async (Module) => {
  const source = await readText(`bench/scripts/${name}`);
  return async (args) => {
    const { exitCode, error } = await Module.runLua(source, { name, args });
    if (exitCode !== 0) throw new Error(`${name} failed: ${error}`);
  };
};

const pythonScript = (filename) => async (Module) => {
  const { loadPyodide } = await import(inCheckout('node_modules/pyodide/pyodide.mjs'));
  const { profilePyodide } = await import(inCheckout('dist/pyodide/index.js'));
  const pyodide = await loadPyodide();
  pyodide.runPython(await readText(`bench/scripts/${filename}`), { filename });
  profilePyodide(Module, pyodide);
  const run = pyodide.globals.get('run');
  return (parts) => run(...parts);
};

const inBothLanguages = (name, parts) => ({
  [`${name}.lua`]: { parts, load: luaScript(`${name}.lua`) },
  [`${name}.py`]: { parts, load: pythonScript(`${name}.py`) },
});

/**
 * `load` is given our `Module`, and resolves to a function that runs the named ones of the script's `parts` in turns.
 * @type {Record<string, {parts: string[], load(Module: import('wasmscope').Module): Promise<(parts: string[]) => unknown>}>}
 */
export const SCRIPTS = {
  ...inBothLanguages('parts', ['slow_builtin', 'quick_builtins', 'arithmetic', 'tiny_calls']),
  ...inBothLanguages('allocating', ['still', 'numbers', 'objects', 'builtin', 'deep']),
};
