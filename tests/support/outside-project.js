// Builds a CMake project that takes wasmscope as a dependency.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { root } from './cli.js';

export const execute = promisify(execFile);

export const NATIVE = ['-DCMAKE_C_COMPILER=clang', '-DCMAKE_CXX_COMPILER=clang++', '-DCMAKE_LINKER_TYPE=LLD'];
export const emscripten = (flags) => [
  `-DCMAKE_TOOLCHAIN_FILE=${process.env.EMSCRIPTEN_ROOT}/cmake/Modules/Platform/Emscripten.cmake`,
  `-DCMAKE_C_FLAGS=-Wno-version-check ${flags}`,
  `-DCMAKE_CXX_FLAGS=-Wno-version-check ${flags}`,
];

/** Returns the build folder, build/outside/NAME, which is kept so that the next build is quick. */
export async function buildProject(source, name, ...options) {
  const folder = join(root, 'build/outside', name);
  await execute('cmake', ['-G', 'Ninja', '-S', join(root, source), '-B', folder, ...options]);
  await execute('cmake', ['--build', folder]).catch(({ stdout }) => {
    throw new Error(stdout);
  });
  return folder;
}
