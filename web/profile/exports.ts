// The ways out of the page for the profile on show. The backend writes the files, so `profile.download()` is no use.
import type { Remote } from 'comlink';
import type { ExportFormat, Module } from 'wasmscope';
import type { Backend } from '../backend/backend.js';
import { byId, element } from '../dom.js';
import { clearErrors, showError } from '../errors.js';

/** The browser may still be reading a download well after the click. */
const KEEP_DOWNLOAD_MS = 60_000;

async function download(backend: Remote<Backend>, format: ExportFormat, suffix: string): Promise<void> {
  const { name, blob } = await backend.export(format);
  const link = element('a');
  link.href = URL.createObjectURL(blob);
  link.download = name.replace(/(\.wasm|(\.profile)?\.json(\.gz)?)$/i, '') + suffix;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEEP_DOWNLOAD_MS);
}

/** `button` shows that the work is under way. */
async function showProgress(button: HTMLElement, work: Promise<void>): Promise<void> {
  clearErrors(byId('results'));
  button.ariaBusy = 'true';
  await work.catch((error) => showError('profile', error));
  button.ariaBusy = null;
}

export function offerExports(module: Module, backend: Remote<Backend>): void {
  const menu = byId('formats');
  for (const item of menu.querySelectorAll('button')) {
    item.addEventListener('click', () => {
      menu.hidePopover();
      const suffix = item.querySelector('code')?.textContent as string;
      void showProgress(byId('download'), download(backend, item.value as ExportFormat, suffix));
    });
  }
  const open = byId('open-firefox');
  open.addEventListener('click', () => {
    const bytes = backend.export('firefox').then(({ blob }) => blob.arrayBuffer());
    void showProgress(open, module.openInFirefox(bytes));
  });
}
