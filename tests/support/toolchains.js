// Builds test programs with compilers that only the tests need. Each is installed in the cache on first use.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { root, scratch } from './cli.js';

const cache = process.env.WASMSCOPE_CACHE;

/** The path of `program` in a prefix that holds one pinned conda-forge package. */
function install(name, version, program) {
  const prefix = join(cache, `${name}-${version}`);
  const script = 'source emsdk-env.sh && wasmscope_create_prefix "$@"';
  execFileSync('bash', ['-c', script, 'bash', prefix, `${name}=${version}`], { cwd: root });
  return join(prefix, 'bin', program);
}

function compile(compiler, args, env) {
  const folder = scratch();
  execFileSync(compiler, args, { cwd: folder, env: { ...process.env, ...env } });
  return join(folder, 'program.wasm');
}

export function buildGo(source) {
  const env = { GOOS: 'wasip1', GOARCH: 'wasm', GOROOT: '', GOTOOLCHAIN: 'local', GOCACHE: join(cache, 'go-build') };
  return compile(install('go-nocgo', '1.26.3', 'go'), ['build', '-o', 'program.wasm', source], env);
}

export function buildZig(source) {
  const args = ['build-exe', source, '--name', 'program', '-target', 'wasm32-wasi', '-O', 'ReleaseSmall'];
  const folder = join(cache, 'zig-build');
  return compile(install('zig', '0.15.2', 'zig'), args, { ZIG_GLOBAL_CACHE_DIR: folder, ZIG_LOCAL_CACHE_DIR: folder });
}
