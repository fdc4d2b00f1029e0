// WASI for a run on the JIT: browser_wasi_shim, with its faults mended. Loaded at the first such run.
/*! Contains @bjorn3/browser_wasi_shim, under the MIT licence: see wasi-shim.LICENSE. */
import {
  ConsoleStdout,
  Directory,
  type Fd,
  File,
  Inode,
  OpenFile,
  PreopenDirectory,
  WASI,
  wasi as wasiDefinitions,
} from '@bjorn3/browser_wasi_shim';
import type { Bytes } from '../core.js';
import { pollOneoff } from './poll.js';
import { FixedWorld, realWorld } from './world.js';

export interface ShimOptions {
  argv: string[];
  env: string[];
  stdin: Uint8Array;
  /** By their paths below `/`. Without them there is no file system. */
  files: Map<string, Uint8Array> | undefined;
  onStdout(bytes: Uint8Array): void;
  onStderr(bytes: Uint8Array): void;
  memory(): WebAssembly.Memory;
  deterministic: boolean;
  /** Called as the guest goes to sleep, and now and then while it sleeps. */
  onSleep(): void;
}

export interface Shim {
  imports: WASI['wasiImport'];
  readFiles(): Map<string, Bytes>;
}

/** Keeps room behind a file's bytes, where the shim would copy them all each time that the file grows. */
function extend(file: File, end: bigint): void {
  const { data } = file;
  const size = Number(end);
  if (size <= data.length || file.readonly) return;
  const fits = size <= data.buffer.byteLength;
  file.data = new Uint8Array(fits ? data.buffer : new ArrayBuffer(Math.max(size, 2 * data.length)), 0, size);
  if (!fits) file.data.set(data);
}

// This is our own bundled copy of the class.
const { fd_write, fd_pwrite, fd_filestat_set_size } = OpenFile.prototype;
OpenFile.prototype.fd_write = function (data) {
  extend(this.file, this.file_pos + BigInt(data.length));
  return fd_write.call(this, data);
};
OpenFile.prototype.fd_pwrite = function (data, offset) {
  extend(this.file, offset + BigInt(data.length));
  return fd_pwrite.call(this, data, offset);
};
OpenFile.prototype.fd_allocate = function (offset, length) {
  extend(this.file, offset + length);
  return wasiDefinitions.ERRNO_SUCCESS;
};
OpenFile.prototype.fd_filestat_set_size = function (size) {
  if (size < this.file.size) return fd_filestat_set_size.call(this, size);
  return this.fd_allocate(0n, size);
};

function toFolder(files: Map<string, Uint8Array>): Map<string, Inode> {
  const root = new Directory(new Map());
  for (const [path, content] of files) {
    const steps = path.split('/');
    const name = steps.pop() as string;
    let folder = root;
    for (const step of steps) {
      if (!folder.contents.has(step)) folder.create_entry_for_path(step, true);
      folder = folder.contents.get(step) as Directory;
    }
    folder.contents.set(name, new File(content));
  }
  return root.contents;
}

function fromFolder(root: Map<string, Inode>): Map<string, Bytes> {
  const files = new Map<string, Bytes>();
  const folders = new Map([[root, '']]);
  for (const [contents, path] of folders) {
    for (const [name, entry] of contents) {
      if (entry instanceof File) files.set(path + name, entry.data.slice());
      else if (entry instanceof Directory) folders.set(entry.contents, `${path}${name}/`);
    }
  }
  return files;
}

function fixedImports(world: FixedWorld, view: () => DataView): Shim['imports'] {
  const clockCount = 4;
  const answer = (clock: number, at: number, read: () => bigint) => {
    if (clock >>> 0 >= clockCount) return wasiDefinitions.ERRNO_INVAL;
    view().setBigUint64(at >>> 0, read(), true);
    return 0;
  };
  return {
    clock_res_get: (clock, at) => answer(clock, at, () => FixedWorld.TICK),
    clock_time_get: (clock, _precision, at) => answer(clock, at, () => world.now(clock)),
    random_get(at, length) {
      world.fillRandomly(new Uint8Array(view().buffer, at >>> 0, length >>> 0));
      return 0;
    },
  };
}

/** The shim numbers the files of all runs together. What this returns calls a function with a count of its own. */
function ownNumbering() {
  let next = 1n;
  return <Result>(makeFiles: () => Result): Result => {
    Reflect.set(Inode, 'next_ino', next);
    const result = makeFiles();
    next = Reflect.get(Inode, 'next_ino');
    return result;
  };
}

export function createShim(options: ShimOptions): Shim {
  const { argv, env, stdin, files, onStdout, onStderr, memory } = options;
  const numbered = ownNumbering();
  const root = numbered(() => toFolder(files ?? new Map()));
  const fds = numbered((): Fd[] => [
    new OpenFile(new File(stdin, { readonly: true })),
    new ConsoleStdout(onStdout),
    new ConsoleStdout(onStderr),
    ...(files ? [new PreopenDirectory('/', root)] : []),
  ]);
  const wasi = new WASI(argv, env, fds, { debug: false });
  wasi.inst = {
    exports: {
      get memory() {
        return memory();
      },
    },
  };
  const view = () => new DataView(memory().buffer);
  const world = options.deterministic ? new FixedWorld() : realWorld(options.onSleep);
  const { path_open, path_create_directory } = wasi.wasiImport;
  const imports: Shim['imports'] = {
    ...wasi.wasiImport,
    ...(world instanceof FixedWorld && fixedImports(world, view)),
    path_open: (...args) => numbered(() => path_open?.(...args)),
    path_create_directory: (...args) => numbered(() => path_create_directory?.(...args)),
    // The shim counts UTF-16 units, and then writes UTF-8.
    args_sizes_get(count: number, size: number) {
      view().setUint32(count, argv.length, true);
      view().setUint32(size, new TextEncoder().encode(argv.join('\0')).length + 1, true);
      return 0;
    },
    poll_oneoff: (subscriptions, events, count, written) =>
      pollOneoff(world, view(), subscriptions, events, count, written),
  };
  return { imports, readFiles: () => fromFolder(root) };
}
