// Records, reads and writes profiles, which takes seconds for a large one. It runs in a worker, and runs each program
// in a further one that it can end.
import { proxy } from 'comlink';
import createModule, { type ExportFormat, type Module, type Profile, type ProfileOptions } from 'wasmscope';
import { buildModel, type ProfileModel } from '../profile/model.js';
import { OutputSender } from './output.js';
import type { Ending, Language, Program } from './program.js';
import { ScriptHost } from './script-host.js';

export class Backend {
  readonly #output = new OutputSender();
  readonly #scripts = {
    lua: new ScriptHost('lua-worker.js', this.#output),
    python: new ScriptHost('python-worker.js', this.#output),
  };
  #module!: Module;
  #running = new AbortController();
  /** The one that the page shows. */
  #shown!: { name: string; profile: Profile };

  /** Must come first. */
  async load(): Promise<void> {
    this.#module = await createModule();
  }

  /** Must come before each run. Loading a language is then no part of the profile. */
  async prepare(language: Language): Promise<void> {
    this.#running = new AbortController();
    if (language !== 'wasm') await this.#scripts[language].load(this.#running.signal);
  }

  async run(program: Program): Promise<Ending> {
    const { signal } = this.#running;
    const { language, bytes, ...rest } = program;
    try {
      if (language !== 'wasm') return await this.#scripts[language].run(this.#module, program, signal);
      const options = { ...rest, ...this.#output.listeners, files: {}, worker: true, signal };
      const { exitCode, results, trap } = await this.#module.run(bytes, options);
      return { exitCode, results: results.map(String), trap };
    } finally {
      this.#output.flush();
    }
  }

  /** Makes `prepare` or `run` reject. */
  abort(): void {
    this.#running.abort();
  }

  async connect(url: string, options: ProfileOptions | undefined) {
    return proxy(await this.#module.connect(url, options));
  }

  isProfiling(): boolean {
    return this.#module.isProfiling;
  }

  startProfile(options: ProfileOptions | undefined): void {
    this.#module.startProfile(options);
  }

  mark(name: string): void {
    this.#module.mark(name);
  }

  async discardProfile(): Promise<void> {
    await this.#module.stopProfile();
  }

  /** `other` is a saved profile, to merge with this one. */
  async stopProfile(name: string, other?: Uint8Array): Promise<ProfileModel> {
    const own = await this.#module.stopProfile();
    return this.#show(name, other ? this.#module.mergeProfiles([await this.#module.loadProfile(other), own]) : own);
  }

  async open(file: File): Promise<ProfileModel> {
    return this.#show(file.name, await this.#module.loadProfile(await file.arrayBuffer()));
  }

  /** Needs a profile that `stopProfile` or `open` has given. */
  async export(format: ExportFormat): Promise<{ name: string; blob: Blob }> {
    const { name, profile } = this.#shown;
    return { name, blob: new Blob([await profile.export(format)], { type: 'application/octet-stream' }) };
  }

  #show(name: string, profile: Profile): ProfileModel {
    const model = buildModel(name, profile.summary(), profile.tree());
    this.#shown = { name, profile };
    return model;
  }
}
