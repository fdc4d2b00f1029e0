// Must pass a strict check against the installed declarations.
import createModule, { type ExportFormat, type Profile } from 'wasmscope';
import 'wasmscope/auto';
import { profilePyodide } from 'wasmscope/pyodide';

const Module = await createModule();
Module.startProfile({ memory: true, allocators: ['arena_alloc'], require: 'lines' });
const { exitCode } = await Module.run(new Uint8Array(), { engine: 'jit', deterministic: true });
const profile: Profile = await Module.stopProfile();
const format: ExportFormat = 'pprof';

export const figures: (number | undefined)[] = [exitCode, profile.summary().functions[0]?.retainedBytes];
export const file = new Blob([await profile.export(format)]);
export const isProfiling: boolean = wasmscope.isProfiling;

// @ts-expect-error: no such format
await profile.export('svg');
// @ts-expect-error: no such option
Module.startProfile({ interval: 1 });
// @ts-expect-error: no Pyodide
profilePyodide(Module, 0);
