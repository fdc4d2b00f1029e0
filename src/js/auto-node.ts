// The entry point of wasmscope/auto in Node, where the application can wait, so that no instantiation comes too early.
import './auto.js';

await wasmscope.ready;
