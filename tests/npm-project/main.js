import { uses } from './uses.js';

window.use = (name, programs) => uses[name](programs);

window.useInOwnWorker = (name, programs) =>
  new Promise((resolve, reject) => {
    const worker = new Worker(new URL('./own-worker.js', import.meta.url), { type: 'module' });
    worker.onmessage = ({ data }) => (data instanceof Error ? reject(data) : resolve(data));
    worker.onerror = ({ message }) => reject(new Error(message));
    worker.postMessage({ name, programs });
  });
