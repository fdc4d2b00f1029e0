// Builds projects that take wasmscope as a dependency.
import { execFile } from 'node:child_process';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { root, scratch } from './cli.js';

export const execute = promisify(execFile);

export const NATIVE = ['-DCMAKE_C_COMPILER=clang', '-DCMAKE_CXX_COMPILER=clang++', '-DCMAKE_LINKER_TYPE=LLD'];
export const emscripten = (flags) => [
  `-DCMAKE_TOOLCHAIN_FILE=${process.env.EMSCRIPTEN_ROOT}/cmake/Modules/Platform/Emscripten.cmake`,
  `-DCMAKE_C_FLAGS=-Wno-version-check ${flags}`,
  `-DCMAKE_CXX_FLAGS=-Wno-version-check ${flags}`,
];

async function build(source, folder, options) {
  await execute('cmake', ['-G', 'Ninja', '-S', resolve(root, source), '-B', folder, ...options]);
  await execute('cmake', ['--build', folder]).catch(({ stdout }) => {
    throw new Error(stdout);
  });
  return folder;
}

/** For a CMake project in the checkout. Returns build/outside/NAME, which is kept so that the next build is quick. */
export const buildProject = (source, name, ...options) => build(source, join(root, 'build/outside', name), options);

/** Builds a copy of one outside the checkout, with `lines` in place of its `add_subdirectory`. Returns the build folder. */
export function buildCopy(source, lines, ...options) {
  const copy = scratch();
  cpSync(join(root, source), copy, { recursive: true });
  const list = join(copy, 'CMakeLists.txt');
  const [before, after] = readFileSync(list, 'utf8').split('add_subdirectory(../.. wasmscope)');
  writeFileSync(list, before + lines + after.trimEnd());
  return build(copy, join(copy, 'build'), options);
}

/** The file: URL of a new git repository that holds the checkout as it is now, committed or not, on the branch main. */
export async function gitUrl() {
  const repository = scratch();
  const listed = await execute('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: root });
  for (const path of listed.stdout.split('\0')) {
    if (path && existsSync(join(root, path))) cpSync(join(root, path), join(repository, path));
  }
  const git = (...args) => execute('git', ['-c', 'user.name=test', '-c', 'user.email=', ...args], { cwd: repository });
  await git('init', '--initial-branch=main');
  await git('add', '--all');
  await git('commit', '--no-gpg-sign', '--message=Snapshot');
  return pathToFileURL(repository).href;
}

/** The lines by which a CMake project fetches that repository. */
export const fetchContent = async () => `
  include(FetchContent)
  FetchContent_Declare(wasmscope GIT_REPOSITORY ${await gitUrl()} GIT_TAG main)
  FetchContent_MakeAvailable(wasmscope)`;
