// Runs another Node, in the checkout, where it can import the package by name.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { root } from './cli.js';

/** Resolves to {stdout, stderr}. Rejects, with the same, if it fails or does not exit by itself. */
export const node = (...args) => promisify(execFile)(process.execPath, args, { cwd: root, timeout: 60_000 });

/** The arguments that run an ES module's text. */
export const evalModule = (script) => ['--input-type=module', '--eval', script];
