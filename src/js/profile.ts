// A finished recording, and what can be done with it.
import { type Binary, toBytes } from './bytes.js';
import { arrayOf, binary, check, either, oneOf, text } from './checks.js';
import { type Bytes, type Core, type CoreProfile, unwrap } from './core.js';
import { openInFirefoxProfiler } from './firefox-profiler.js';
import type { Summary, Tree } from './reports.js';

export interface Profile {
  /** Every function's figures, hottest first, and how the recording went. */
  summary(): Summary;
  /** Every call path's figures. */
  tree(): Tree;
  /** JSON that the Firefox Profiler, `loadProfile` and `wasmscope report` read. */
  export(format: 'firefox'): Promise<Uint8Array<ArrayBuffer>>;
  /** Saves that JSON as a file. Needs a page. */
  download(): void;
  /** Opens it in the Firefox Profiler. Call it from a click, or the browser may block the new tab. */
  openInFirefox(): Promise<void>;
}

/** The browser may still be reading a download well after the click. */
const KEEP_DOWNLOAD_MS = 60_000;

const parse = (json: Bytes | Error) => JSON.parse(new TextDecoder().decode(unwrap(json)));

const freeWhenCollected = new FinalizationRegistry<CoreProfile>((handle) => handle.delete());

/** Takes ownership of the handle. */
export class RecordedProfile implements Profile {
  readonly #handle: CoreProfile;
  readonly #uploadUrl: string | URL | undefined;

  constructor(handle: CoreProfile, uploadUrl: string | URL | undefined) {
    this.#handle = handle;
    this.#uploadUrl = uploadUrl;
    freeWhenCollected.register(this, handle);
  }

  /** The profiles may come from any Module, and are left as they are. */
  static merge(core: Core, profiles: readonly Profile[]): CoreProfile {
    const recorded = { expected: 'a profile', accepts: (value: unknown) => value instanceof RecordedProfile };
    check('mergeProfiles: the profiles', profiles, arrayOf(recorded));
    const copies: CoreProfile[] = [];
    try {
      // By way of the stored format, since a handle means nothing to another Module's core.
      for (const profile of profiles as RecordedProfile[]) {
        copies.push(unwrap(core.readProfile(unwrap(profile.#handle.firefox()))));
      }
      return unwrap(core.mergeProfiles(copies));
    } finally {
      for (const copy of copies) copy.delete();
    }
  }

  summary(): Summary {
    return parse(this.#handle.summary());
  }

  tree(): Tree {
    return parse(this.#handle.tree());
  }

  async export(format: 'firefox'): Promise<Bytes> {
    check('export: the format', format, oneOf('firefox'));
    return unwrap(this.#handle.firefox());
  }

  download(): void {
    if (typeof document !== 'object') throw new Error("download needs a page: save what export('firefox') gives");
    const link = document.createElement('a');
    link.href = URL.createObjectURL(new Blob([unwrap(this.#handle.firefox())], { type: 'application/json' }));
    link.download = `${this.#handle.name().replace(/\.wasm$/, '') || 'wasmscope'}.profile.json`;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), KEEP_DOWNLOAD_MS);
  }

  openInFirefox(): Promise<void> {
    return openInFirefoxProfiler(() => unwrap(this.#handle.firefox()), this.#uploadUrl);
  }
}

async function gunzip(bytes: Uint8Array): Promise<Uint8Array> {
  const stream = new Blob([bytes.slice()]).stream().pipeThrough(new DecompressionStream('gzip'));
  const buffer = await new Response(stream).arrayBuffer().catch((cause: unknown) => {
    throw new Error('the gzipped profile is truncated or damaged', { cause });
  });
  return new Uint8Array(buffer);
}

export async function readProfile(core: Core, data: Binary | string): Promise<CoreProfile> {
  check('loadProfile: the profile', data, either(text, binary));
  const bytes = toBytes(data);
  const gzipped = bytes[0] === 0x1f && bytes[1] === 0x8b;
  return unwrap(core.readProfile(gzipped ? await gunzip(bytes) : bytes));
}
