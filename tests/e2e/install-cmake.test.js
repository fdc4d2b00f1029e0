// What `cmake --install` leaves, used from outside the checkout. embedder.test.js covers FetchContent.
import assert from 'node:assert/strict';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { assembleCase, root, scratch } from '../support/cli.js';
import { buildCopy, execute, NATIVE } from '../support/outside-project.js';

const prefix = join(scratch(), 'moved here');
const installedAt = scratch();
await execute('cmake', ['--install', join(root, 'build/native'), '--prefix', installedAt]);
renameSync(installedAt, prefix);
const installed = (...args) => execute(join(prefix, 'bin/wasmscope'), args, { env: {}, cwd: prefix });

async function functionsIn(profile) {
  const { functions } = JSON.parse((await installed('report', profile, '--json')).stdout);
  return Object.fromEntries(functions.map((entry) => [entry.name, entry]));
}

test('the command needs only the C library, and profiles with an empty environment', async () => {
  const { stdout } = await execute('llvm-readelf', ['--dynamic', '--program-headers', join(prefix, 'bin/wasmscope')]);
  const needed = [...stdout.matchAll(/\(NEEDED\).*\[(.*)\]/g)].map(([, name]) => name);
  assert.ok(needed.includes('libc.so.6'));
  for (const name of needed) assert.match(name, /^(lib(c|m|dl|rt|pthread)\.so|ld-linux)/);
  assert.doesNotMatch(stdout, /RPATH|RUNPATH/);
  assert.match(stdout, /program interpreter: \/lib/);

  const profile = join(scratch(), 'profile.json');
  await installed('run', assembleCase('recursion.wat'), '--invoke', 'run', '-o', profile);
  assert.equal((await functionsIn(profile)).fib.calls, 21891);
});

const LUA_HOST = `
  #include <lauxlib.h>
  #include "wasmscope/lua.h"
  int main(int argc, char** argv) {
    lua_State* lua = luaL_newstate();
    return wasmscope_lua_attach(lua) || wasmscope_start(0) || luaL_dostring(lua, argv[1]) || wasmscope_stop(argv[2]);
  }`;

// No thread can have a stack this large.
const THREADLESS_HOST = `
  #define _GNU_SOURCE
  #include <pthread.h>
  #include <stdio.h>
  #include "wasmscope/hooks.h"
  static void watch(void* context, wasmscope_mode mode) { puts(mode == WASMSCOPE_OFF ? "off" : "on"); }
  static const char* start_with_stacks_of(size_t size) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, size);
    pthread_setattr_default_np(&attributes);
    return wasmscope_start(0);
  }
  int main(void) {
    wasmscope_watch(watch, 0);
    puts(start_with_stacks_of((size_t)1 << 60));
    return start_with_stacks_of(1 << 20) != 0;
  }`;

test('find_package gives the profiler and the Lua adapter', async (t) => {
  const luaHost = join(scratch(), 'host.c');
  writeFileSync(luaHost, LUA_HOST);
  const threadlessHost = join(scratch(), 'host.c');
  writeFileSync(threadlessHost, THREADLESS_HOST);
  const { version } = JSON.parse(readFileSync(join(root, 'package.json')));
  const lines = `
    find_package(wasmscope ${version} EXACT REQUIRED)
    find_package(wasmscope REQUIRED) # as a second part of the project might
    add_executable(threadless-host ${threadlessHost})
    target_link_libraries(threadless-host PRIVATE wasmscope::profiler)
    add_executable(lua-host ${luaHost})
    target_include_directories(lua-host PRIVATE ${process.env.WASMSCOPE_CACHE}/lua-5.4.4/src)
    target_link_libraries(lua-host PRIVATE wasmscope::lua ${root}/build/native/src/runtime/lua/libwasmscope_stock_lua.a)`;
  const folder = await buildCopy('examples/embedder', lines, ...NATIVE, `-DCMAKE_PREFIX_PATH=${prefix}`);

  const profile = join(scratch(), 'profile.json');
  const env = { STACKCALC_PROFILE: profile };
  const program = ['square: dup *', 'deep: 24 alloc fail', 'main: 100 alloc free try deep 3 square square .'];
  assert.equal((await execute(join(folder, 'stackcalc'), program, { env })).stdout, '81\n');
  const { main, square, deep } = await functionsIn(profile);
  assert.deepEqual([main.calls, deep.calls, square.calls], [1, 1, 2]);
  assert.deepEqual([deep.file, deep.line], ['arguments', 2]);
  assert.deepEqual([deep.retainedBytes, main.retainedBytes, main.allocatedBytes], [24, 0, 100]);

  await execute(join(folder, 'lua-host'), ['local function step() end for i = 1, 7 do step() end', profile]);
  assert.equal((await functionsIn(profile)).step.calls, 7);

  await t.test('a start with no thread for its timer says so, tells no watcher, and can be tried again', async () => {
    const { stdout } = await execute(join(folder, 'threadless-host'));
    assert.match(stdout, /^cannot start the profiler's timer thread: .*\non\n$/);
  });
});
