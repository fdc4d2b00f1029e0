// WASI for a run on the JIT: browser_wasi_shim, with its faults mended. Loaded at the first such run.
/*! Contains @bjorn3/browser_wasi_shim, under the MIT licence: see wasi-shim.LICENSE. */
import {
  ConsoleStdout,
  Directory,
  type Fd,
  File,
  type Inode,
  OpenFile,
  PreopenDirectory,
  WASI,
} from '@bjorn3/browser_wasi_shim';
import type { Bytes } from '../core.js';
import { pollOneoff } from './poll.js';

export interface ShimOptions {
  argv: string[];
  env: string[];
  stdin: Uint8Array;
  /** By their paths below `/`. Without them there is no file system. */
  files: Map<string, Uint8Array> | undefined;
  onStdout(bytes: Uint8Array): void;
  onStderr(bytes: Uint8Array): void;
  memory(): WebAssembly.Memory;
}

export interface Shim {
  imports: WASI['wasiImport'];
  readFiles(): Map<string, Bytes>;
}

// The shim copies a whole file at each write that extends it. This is our own bundled copy of the class.
const { fd_write } = OpenFile.prototype;
OpenFile.prototype.fd_write = function (data) {
  const { file } = this;
  const size = Number(this.file_pos) + data.length;
  if (size > file.data.buffer.byteLength && !file.readonly) {
    const roomy = new Uint8Array(size * 2);
    roomy.set(file.data);
    file.data = roomy.subarray(0, size);
  } else if (size > file.data.length && !file.readonly) {
    file.data = new Uint8Array(file.data.buffer, 0, size);
  }
  return fd_write.call(this, data);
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

export function createShim({ argv, env, stdin, files, onStdout, onStderr, memory }: ShimOptions): Shim {
  const root = toFolder(files ?? new Map());
  const fds: Fd[] = [
    new OpenFile(new File(stdin, { readonly: true })),
    new ConsoleStdout(onStdout),
    new ConsoleStdout(onStderr),
  ];
  if (files) fds.push(new PreopenDirectory('/', root));
  const wasi = new WASI(argv, env, fds, { debug: false });
  wasi.inst = {
    exports: {
      get memory() {
        return memory();
      },
    },
  };
  const view = () => new DataView(memory().buffer);
  const imports: Shim['imports'] = {
    ...wasi.wasiImport,
    // The shim counts UTF-16 units, and then writes UTF-8.
    args_sizes_get(count: number, size: number) {
      view().setUint32(count, argv.length, true);
      view().setUint32(size, new TextEncoder().encode(argv.join('\0')).length + 1, true);
      return 0;
    },
    poll_oneoff: (subscriptions, events, count, written) => pollOneoff(view(), subscriptions, events, count, written),
  };
  return { imports, readFiles: () => fromFolder(root) };
}
