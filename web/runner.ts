// Runs the chosen program under a profile: its own, or one that the user started in the console.
import type { Module, RunResult } from 'wasmscope';
import { byId, clearErrors, showError } from './dom.js';
import { OutputView } from './output-view.js';
import { ProfileView } from './profile-view.js';
import { type Program, ProgramForm } from './program-form.js';
import { Python } from './python.js';

type Ending = Partial<RunResult> & { exitCode: number; error?: string };

const CONSOLE_NOTE = 'Recording into the profile that you started. Type await Module.stopProfile() to see it here.';

export class Runner {
  readonly #module: Module;
  readonly #python: Python;
  readonly #form = new ProgramForm();
  readonly #output = new OutputView();
  readonly #profileView = new ProfileView();
  readonly #runButton = byId<HTMLButtonElement>('run');
  readonly #stopButton = byId<HTMLButtonElement>('stop');
  /** Ends the running profile without showing it. */
  readonly #stopProfile: Module['stopProfile'];
  #ownsProfile = false;
  #running: AbortController | undefined;

  constructor(module: Module) {
    this.#module = module;
    this.#python = new Python(module);
    this.#stopProfile = module.stopProfile;
    // Whoever stops a profile, this page or the console, it is shown here.
    module.stopProfile = async () => {
      this.#ownsProfile = false;
      const profile = await this.#stopProfile();
      this.#profileView.show(profile);
      return profile;
    };

    byId('program').addEventListener('submit', (event) => {
      event.preventDefault();
      void this.#run();
    });
    addEventListener('keydown', (event) => {
      if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) void this.#run();
    });
    this.#stopButton.addEventListener('click', () => this.#running?.abort());
    this.#setRunning(undefined, 'Ready');
  }

  async #run(): Promise<void> {
    if (this.#running) return;
    const running = new AbortController();
    clearErrors();
    this.#output.clear();
    this.#setRunning(running, 'Running…');

    let status = 'Could not run';
    let ran = true;
    try {
      status = await this.#runProgram(running.signal);
    } catch (error) {
      ran = running.signal.aborted;
      if (ran) status = 'Stopped';
      else showError(this.#form.placeOf(error), error);
    }
    this.#output.draw();
    await this.#endProfile(ran).catch((error) => showError('export', error));
    this.#setRunning(undefined, status);
  }

  async #runProgram(signal: AbortSignal): Promise<string> {
    const program = await this.#form.read();
    if (program.language === 'python') {
      byId('status').textContent = 'Loading Python…';
      await this.#python.load(signal);
      byId('status').textContent = 'Running…';
    }
    this.#ownsProfile = !this.#module.isProfiling;
    if (this.#ownsProfile) this.#module.startProfile();
    const began = performance.now();
    const result = await this.#start(program, signal);
    return `${this.#report(result)} after ${((performance.now() - began) / 1000).toFixed(2)} s`;
  }

  #start({ language, bytes, options }: Program, signal: AbortSignal): Promise<Ending> {
    const listeners = {
      signal,
      onStdout: (text: string) => this.#output.write('stdout', text),
      onStderr: (text: string) => this.#output.write('stderr', text),
    };
    if (language === 'wasm') return this.#module.run(bytes, { ...options, ...listeners });
    if (language === 'lua') return this.#module.runLua(bytes, { ...options, ...listeners });
    return this.#python.run({ name: options.name, source: new Uint8Array(bytes), args: options.args ?? [] }, listeners);
  }

  /** Shows how the program ended, and returns that in a word or two. */
  #report({ exitCode, results = [], trap, error }: Ending): string {
    if (error) {
      showError('run', error.trimEnd());
      return 'Failed';
    }
    if (trap) {
      showError('run', [trap.message, ...trap.stack].join('\n    at '));
      return 'Trapped';
    }
    if (results.length > 0) this.#output.write('remark', `returned ${results.map(String).join(', ')}\n`);
    return exitCode === 0 ? 'Finished' : `Exited with status ${exitCode}`;
  }

  /** A program that never ran leaves the last profile on show. */
  async #endProfile(ran: boolean): Promise<void> {
    if (this.#ownsProfile) {
      this.#ownsProfile = false;
      await (ran ? this.#module.stopProfile() : this.#stopProfile());
    } else if (this.#module.isProfiling) {
      this.#profileView.showNote(CONSOLE_NOTE);
    }
  }

  #setRunning(running: AbortController | undefined, status: string): void {
    this.#running = running;
    const [enabled, disabled] = running ? [this.#stopButton, this.#runButton] : [this.#runButton, this.#stopButton];
    const hadFocus = document.activeElement === disabled;
    enabled.disabled = false;
    disabled.disabled = true;
    if (hadFocus) enabled.focus();
    byId('status').textContent = status;
  }
}
