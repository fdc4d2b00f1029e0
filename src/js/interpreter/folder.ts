// The folder that one guest sees as `/`: a file system of its own, in memory.
import { type Binary, toBytes } from '../bytes.js';
import { show } from '../checks.js';
import type { Bytes, Core, FileSystem } from '../core.js';

let foldersMade = 0;

const badName = (name: string, reason: string) => new TypeError(`run: option "files": ${show(name)} ${reason}`);

/** The path's steps below the guest's root. */
function stepsOf(name: string): string[] {
  const steps = name.split('/').filter((step) => step !== '' && step !== '.');
  if (steps.includes('..')) throw badName(name, 'must not contain ".."');
  if (steps.length === 0 || name.endsWith('/') || name.includes('\0')) throw badName(name, 'cannot name a file');
  return steps;
}

export class GuestFolder {
  readonly path = `/run${++foldersMade}`;
  readonly #fs: FileSystem;
  /** Files that were given go back under the caller's spelling of their paths. */
  readonly #spellings = new Map<string, string>();

  constructor({ FS, MEMFS }: Core) {
    this.#fs = FS;
    FS.mkdir(this.path);
    FS.mount(MEMFS, {}, this.path);
  }

  write(files: Record<string, string | Binary>): void {
    for (const [name, content] of Object.entries(files)) {
      const steps = stepsOf(name);
      const relative = steps.join('/');
      const earlier = this.#spellings.get(relative);
      if (earlier !== undefined) throw badName(name, `is the same file as ${show(earlier)}`);
      this.#spellings.set(relative, name);
      try {
        this.#fs.mkdirTree([this.path, ...steps.slice(0, -1)].join('/'));
        this.#fs.writeFile(`${this.path}/${relative}`, toBytes(content));
      } catch (error) {
        throw (error as Error).name === 'ErrnoError' ? badName(name, 'uses one name for a file and a folder') : error;
      }
    }
  }

  /** Regular files only: a link is never followed. */
  read(): Record<string, Bytes> {
    const files: [string, Bytes][] = [];
    const folders = [''];
    for (const folder of folders) {
      for (const entry of this.#fs.readdir(`${this.path}/${folder}`)) {
        if (entry === '.' || entry === '..') continue;
        const relative = folder + entry;
        const path = `${this.path}/${relative}`;
        const { mode } = this.#fs.lstat(path);
        if (this.#fs.isDir(mode)) folders.push(`${relative}/`);
        else if (this.#fs.isFile(mode))
          files.push([this.#spellings.get(relative) ?? relative, this.#fs.readFile(path)]);
      }
    }
    return Object.fromEntries(files);
  }

  remove(): void {
    this.#fs.unmount(this.path);
    this.#fs.rmdir(this.path);
  }
}
