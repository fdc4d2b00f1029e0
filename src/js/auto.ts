// The entry point of dist/auto.js: one classic script, with the core inside, that profiles whatever loads after it.
import wasmBinary from 'wasmscope-binary';
import { checkOptions } from './checks.js';
import { instantiateOwn } from './core.js';
import { patchEntryPoints } from './jit/entry-points.js';
import { native } from './jit/native.js';
import { assembleModule, type Module } from './module.js';
import { PROFILE_RULES } from './profiler.js';
import { isCommand } from './workers/messages.js';

/** The members that work before `ready` has resolved. The rest of the Module is there once it has. */
type Early = Pick<Module, 'isProfiling' | 'startProfile' | 'stopProfile' | 'mark'>;

declare global {
  var wasmscope: Module & { ready: Promise<void> };
}

function install(): void {
  const queue: ((module: Module) => unknown)[] = [];
  let loaded: Module | undefined;
  let willProfile = false;
  const whenLoaded = (action: (module: Module) => unknown) => (loaded ? action(loaded) : queue.push(action));

  const interceptor = assembleModule(native.compile(wasmBinary).then((module) => instantiateOwn(module))).then(
    ({ module, jit }) => {
      loaded = module;
      Object.defineProperties(wasmscope, Object.getOwnPropertyDescriptors(module));
      // Before any held instantiation goes on, so that an early profile's options are the ones that get fixed.
      for (const action of queue) action(module);
      return jit.interceptor();
    },
  );
  patchEntryPoints(interceptor);
  const ready = interceptor.then(() => {});
  ready.catch((error) => console.error('wasmscope could not load, so nothing is profiled:', error));

  const early: Early = {
    get isProfiling() {
      return willProfile;
    },
    startProfile(options = {}) {
      checkOptions('startProfile', options, PROFILE_RULES);
      if (willProfile && !loaded) throw new Error('a profile is already running: stop it before starting another');
      willProfile = true;
      whenLoaded((module) => module.startProfile(options));
    },
    stopProfile: () => ready.then(() => wasmscope.stopProfile()),
    mark: (name) => whenLoaded((module) => module.mark(name)),
  };
  globalThis.wasmscope = Object.assign(early, { ready }) as typeof wasmscope;

  if (!('DedicatedWorkerGlobalScope' in globalThis)) return;
  // This listener comes before the application's, which so never sees the page's commands.
  addEventListener('message', (event) => {
    if (!isCommand(event.data)) return;
    event.stopImmediatePropagation();
    whenLoaded((module) => module.joinProfile(event.data));
  });
}

// An element with the id "wasmscope" would have that name too.
if (!Object.hasOwn(globalThis, 'wasmscope')) install();
