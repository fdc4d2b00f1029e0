// node rejoin-urls.js BUNDLE...: esbuild's --line-limit breaks lines anywhere, even in strings, and a user's bundler
// follows `new URL("…", import.meta.url)` only if it is in one piece.
import { readFileSync, writeFileSync } from 'node:fs';

const OWN_URL = /new URL\(\s*"[^"]*",\s*import\.meta\s*\.\s*url/g;

for (const bundle of process.argv.slice(2)) {
  const rejoined = readFileSync(bundle, 'utf8').replace(OWN_URL, (url) => url.replace(/\\?\n/g, ''));
  writeFileSync(bundle, rejoined);
}
