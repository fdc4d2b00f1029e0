// The browser and the static host that a suite runs in.
import { launchBrowser, serveCheckout } from '../tests/support/browser.js';

export const programUrl = (name) => `/build/guests/${name}-bench.wasm`;

/** Calls `use({browser, host})`, and then closes both. */
export async function inBrowser({ isolated }, use) {
  const [browser, host] = await Promise.all([launchBrowser(), serveCheckout({ isolated })]);
  try {
    await use({ browser, host });
  } finally {
    await browser.close();
    host.close();
  }
}
