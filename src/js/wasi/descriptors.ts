// browser_wasi_shim's open files and folders, mended where a program would notice that they are not the host's.
import { Directory, type File, type Inode, OpenDirectory, OpenFile, wasi } from '@bjorn3/browser_wasi_shim';

/** As on the interpreter. */
const MAX_FILE_SIZE = 2n ** 30n;
const ALL_RIGHTS = 2n ** 30n - 1n;
const READ = BigInt(wasi.RIGHTS_FD_READ | wasi.RIGHTS_FD_READDIR);
const WRITE = BigInt(wasi.RIGHTS_FD_WRITE | wasi.RIGHTS_FD_FILESTAT_SET_SIZE);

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

/** The shim knows few folders' parents. A root has none. */
const parents = new WeakMap<Inode, Directory>();

export function makeFolder(parent: Directory, name: string): Directory {
  const folder = new Directory(new Map());
  parent.contents.set(name, folder);
  parents.set(folder, parent);
  return folder;
}

function isWithin(folder: Directory | undefined, inode: Inode): boolean {
  while (folder && folder !== inode) folder = parents.get(folder);
  return folder !== undefined;
}

const withoutEndSlashes = (path: string) => path.replace(/(?<=[^/])\/+$/, '');
const endsInDots = (path: string) => /(^|\/)\.\.?$/.test(withoutEndSlashes(path));

class FolderDescriptor extends OpenDirectory {
  /** The shim would copy the folder for each entry, and skip one for each that is removed meanwhile. */
  #listing: [string, Inode][] | undefined;

  override fd_readdir_single(cookie: bigint) {
    const { dir } = this;
    if (cookie === 0n || !this.#listing) this.#listing = [['.', dir], ['..', parents.get(dir) ?? dir], ...dir.contents];
    const [name = '', entry] = this.#listing[Number(cookie)] ?? [];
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
    if (this.#find(path)) return wasi.ERRNO_EXIST;
    const { ret, entry } = this.dir.create_entry_for_path(withoutEndSlashes(path), true);
    if (entry) parents.set(entry, this.#folderOf(path) as Directory);
    return ret;
  }

  /** The shim renames by this and path_link, and gives up if it cannot put back what it could not move. */
  override path_unlink(path: string) {
    return endsInDots(path) ? { ret: wasi.ERRNO_INVAL, inode_obj: null } : super.path_unlink(path);
  }

  override path_link(path: string, inode: Inode, isRename: boolean) {
    if (!isRename && this.#find(path)) return wasi.ERRNO_EXIST;
    const folder = this.#folderOf(path);
    if (endsInDots(path) || isWithin(folder, inode)) return wasi.ERRNO_INVAL;
    const ret = super.path_link(inode instanceof Directory ? withoutEndSlashes(path) : path, inode, isRename);
    if (ret === 0 && folder) parents.set(inode, folder);
    return ret;
  }

  /** realpath() asks this of every step, and goes on only after EINVAL. */
  override path_readlink(path: string) {
    return { ret: this.path_lookup(path, 0).ret || wasi.ERRNO_INVAL, data: null };
  }

  #find(path: string): Inode | null {
    return this.path_lookup(path, 0).inode_obj;
  }

  /** The shim takes `..` by the letter, so the path's last step need not exist. */
  #folderOf(path: string): Directory | undefined {
    const found = this.#find(`${path}/..`);
    return found instanceof Directory ? found : undefined;
  }
}

export class RootDescriptor extends FolderDescriptor {
  override fd_prestat_get() {
    return { ret: 0, prestat: wasi.Prestat.dir('/') };
  }
}
