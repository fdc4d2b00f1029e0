/** Emscripten's JavaScript for the core. The build supplies it under this name. */
declare module 'wasmscope-glue' {
  export default function instantiate(settings: {
    instantiateWasm(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void): unknown;
  }): Promise<unknown>;
}
