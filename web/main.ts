import createModule from 'wasmscope';
import { byId, showError } from './dom.js';
import { Runner } from './runner.js';

/** Where the helper takes profiles, if it is what serves this page. */
async function findUploadUrl(): Promise<URL | undefined> {
  // The helper always isolates the page, so most static hosts are spared the question.
  if (!crossOriginIsolated) return undefined;
  try {
    const response = await fetch('helper.json');
    const { upload } = (await response.json()) as { upload?: string };
    return upload ? new URL(upload, response.url) : undefined;
  } catch {
    return undefined;
  }
}

try {
  const Module = await createModule({ uploadUrl: await findUploadUrl() });
  new Runner(Module);
  Object.assign(window, { Module });
} catch (error) {
  byId('status').textContent = 'Could not load';
  showError('run', error);
}
