/** Emscripten's JavaScript for the core. The build supplies it under this name. */
declare module 'wasmscope-glue' {
  export default function instantiate(settings: { wasmBinary: BufferSource }): Promise<unknown>;
}
