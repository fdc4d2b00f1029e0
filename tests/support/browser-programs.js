// Modules that several browser tests run.

/** A function that takes time and calls nothing: `$name` counts its parameter down. */
export const spinner = (name, annotation = '') => `
  (func $${name} ${annotation} (param $n i32)
    (loop $again (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1))))))`;

/** `run` calls `outer`, which calls `step` and then the import `more`, until that returns 0. */
export const STEPS = `(module
  (import "env" "more" (func $more (result i32)))
  ${spinner('step')}
  (func $outer (loop $again (call $step (i32.const 100000)) (br_if $again (call $more))))
  (func $run (export "run") (call $outer)))`;

export const ENDLESS = '(module (func $forever (export "_start") (loop $again (br $again))))';

/** Imports WASI's sleep, and defines `$sleep`, which takes nanoseconds. */
export const SLEEP = `
  (import "wasi_snapshot_preview1" "poll_oneoff" (func $poll_oneoff (param i32 i32 i32 i32) (result i32)))
  (memory (export "memory") 1)
  (func $sleep (export "sleep") (param $ns i64)
    (i32.store (i32.const 16) (i32.const 1))
    (i64.store (i32.const 24) (local.get $ns))
    (drop (call $poll_oneoff (i32.const 0) (i32.const 64) (i32.const 1) (i32.const 128))))`;

/** `print(fd, address, length)` writes part of `data`, which is in the text format's string syntax. */
export const printer = (data, body) => `(module
  (import "wasi_snapshot_preview1" "fd_write" (func $fd_write (param i32 i32 i32 i32) (result i32)))
  (memory (export "memory") 1)
  (data (i32.const 16) "${data}")
  (func $print (param $fd i32) (param $at i32) (param $length i32)
    (i32.store (i32.const 0) (i32.add (local.get $at) (i32.const 16)))
    (i32.store (i32.const 4) (local.get $length))
    (drop (call $fd_write (local.get $fd) (i32.const 0) (i32.const 1) (i32.const 8))))
  (func $main (export "_start") ${body}))`;

export const HOSTILE_NAME = '<img src=x onerror="window.injected=1">\n%c%s\u001b[31m";';

/** Exports one slow, unnamed function under that name, which is then its name in a profile. */
export const exportedAs = (name) => {
  const escaped = [...Buffer.from(name)].map((byte) => `\\${byte.toString(16).padStart(2, '0')}`).join('');
  return `(module
    (func (export "${escaped}") (local i32)
      (loop (br_if 0 (i32.ne (local.tee 0 (i32.add (local.get 0) (i32.const 1))) (i32.const 5000000)))))
    (func $main (export "_start") (call 0)))`;
};
