// browser_wasi_shim's open files and folders, mended where a program would notice that they are not the host's.
import { type File, type Inode, OpenDirectory, OpenFile, wasi } from '@bjorn3/browser_wasi_shim';

/** As on the interpreter. */
const MAX_FILE_SIZE = 2n ** 30n;
const ALL_RIGHTS = 2n ** 30n - 1n;
const READ = BigInt(wasi.RIGHTS_FD_READ | wasi.RIGHTS_FD_READDIR);
const WRITE = BigInt(wasi.RIGHTS_FD_WRITE | wasi.RIGHTS_FD_FILESTAT_SET_SIZE);
/** The cookies before this are those of `.` and `..`. */
const FIRST_ENTRY = 2n;

const asksTo = (rights: bigint, right: number) => (rights & BigInt(right)) !== 0n;

/** Keeps zeroed room behind the bytes, where the shim would copy them all at each change of size. */
function resize(file: File, size: number): void {
  const { data } = file;
  const fits = size <= data.buffer.byteLength;
  data.fill(0, size);
  file.data = new Uint8Array(fits ? data.buffer : new ArrayBuffer(Math.max(size, 2 * data.length)), 0, size);
  if (!fits) file.data.set(data);
}

export class FileDescriptor extends OpenFile {
  readonly #isReadable: boolean;
  readonly #isWritable: boolean;
  #flags: number;

  constructor(file: File, rights = READ, flags = 0) {
    super(file);
    this.#isWritable = asksTo(rights, wasi.RIGHTS_FD_WRITE);
    this.#isReadable = asksTo(rights, wasi.RIGHTS_FD_READ) || !this.#isWritable;
    this.#flags = flags;
  }

  override fd_fdstat_get() {
    const fdstat = new wasi.Fdstat(wasi.FILETYPE_REGULAR_FILE, this.#flags);
    fdstat.fs_rights_base = ALL_RIGHTS - (this.#isReadable ? 0n : READ) - (this.#isWritable ? 0n : WRITE);
    return { ret: 0, fdstat };
  }

  override fd_fdstat_set_flags(flags: number) {
    this.#flags = flags;
    return 0;
  }

  override fd_pread(size: number, offset: bigint) {
    return this.#isReadable ? super.fd_pread(size, offset) : { ret: wasi.ERRNO_BADF, data: new Uint8Array() };
  }

  override fd_read(size: number) {
    const result = this.fd_pread(size, this.file_pos);
    this.file_pos += BigInt(result.data.length);
    return result;
  }

  override fd_pwrite(data: Uint8Array, offset: bigint) {
    if (!this.#isWritable) return { ret: wasi.ERRNO_BADF, nwritten: 0 };
    if (data.length === 0) return { ret: 0, nwritten: 0 };
    const ret = this.fd_allocate(offset, BigInt(data.length));
    return ret === 0 ? super.fd_pwrite(data, offset) : { ret, nwritten: 0 };
  }

  override fd_write(data: Uint8Array) {
    if (this.#flags & wasi.FDFLAGS_APPEND) this.file_pos = this.file.size;
    const result = this.fd_pwrite(data, this.file_pos);
    this.file_pos += BigInt(result.nwritten);
    return result;
  }

  override fd_allocate(offset: bigint, length: bigint) {
    if (offset < 0n || length < 0n) return wasi.ERRNO_INVAL;
    if (!this.#isWritable) return wasi.ERRNO_BADF;
    return offset + length > this.file.size ? this.fd_filestat_set_size(offset + length) : 0;
  }

  override fd_filestat_set_size(size: bigint) {
    if (!this.#isWritable || size < 0n) return wasi.ERRNO_INVAL;
    if (size > MAX_FILE_SIZE) return wasi.ERRNO_FBIG;
    resize(this.file, Number(size));
    return 0;
  }
}

class FolderDescriptor extends OpenDirectory {
  /** The shim would copy the folder for each entry, and skip one for each that is removed meanwhile. */
  #listing: [string, Inode][] | undefined;

  override fd_readdir_single(cookie: bigint) {
    if (cookie === 0n || !this.#listing) this.#listing = [...this.dir.contents];
    if (cookie < FIRST_ENTRY) return super.fd_readdir_single(cookie);
    const [name = '', entry] = this.#listing[Number(cookie - FIRST_ENTRY)] ?? [];
    return { ret: 0, dirent: entry ? new wasi.Dirent(cookie + 1n, entry.ino, name, entry.stat().filetype) : null };
  }

  /** wasi-libc asks only for the rights that a folder passes on. */
  override fd_fdstat_get() {
    const fdstat = new wasi.Fdstat(wasi.FILETYPE_DIRECTORY, 0);
    fdstat.fs_rights_base = ALL_RIGHTS - WRITE;
    fdstat.fs_rights_inherited = ALL_RIGHTS;
    return { ret: 0, fdstat };
  }

  override path_open(lookup: number, path: string, how: number, rights: bigint, inherited: bigint, flags: number) {
    const { ret, fd_obj: opened } = super.path_open(lookup, path, how, rights, inherited, flags);
    if (opened instanceof OpenFile) return { ret, fd_obj: new FileDescriptor(opened.file, rights, flags) };
    if (!(opened instanceof OpenDirectory)) return { ret, fd_obj: null };
    const writes = asksTo(rights, wasi.RIGHTS_FD_WRITE) && !(how & wasi.OFLAGS_DIRECTORY);
    return writes ? { ret: wasi.ERRNO_ISDIR, fd_obj: null } : { ret, fd_obj: new FolderDescriptor(opened.dir) };
  }

  override path_create_directory(path: string) {
    return this.#has(path) ? wasi.ERRNO_EXIST : this.dir.create_entry_for_path(path.replace(/\/$/, ''), true).ret;
  }

  /** The shim renames by this too, and then passes `replaces`. */
  override path_link(path: string, inode: Inode, replaces: boolean) {
    return !replaces && this.#has(path) ? wasi.ERRNO_EXIST : super.path_link(path, inode, replaces);
  }

  #has(path: string): boolean {
    return this.path_lookup(path, 0).inode_obj !== null;
  }
}

export class RootDescriptor extends FolderDescriptor {
  override fd_prestat_get() {
    return { ret: 0, prestat: wasi.Prestat.dir('/') };
  }
}
