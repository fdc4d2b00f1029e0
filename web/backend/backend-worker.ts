// The entry point of backend-worker.js.
import { expose } from 'comlink';
import { Backend } from './backend.js';

expose(new Backend());
