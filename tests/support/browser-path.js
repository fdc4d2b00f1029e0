// Finds Chromium. Run as a program it prints the path, or what to install; it needs no npm package.
import { existsSync } from 'node:fs';
import path from 'node:path';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const MAC_CHROME = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

export function browserPath() {
  const onPath = (name) => process.env.PATH.split(path.delimiter).map((folder) => path.resolve(folder, name));
  const candidates = process.env.CHROMIUM ? onPath(process.env.CHROMIUM) : [...NAMES.flatMap(onPath), MAC_CHROME];
  const found = candidates.find(existsSync);
  if (!found) throw new Error('install Chromium (apt install chromium), or set CHROMIUM to the path of Chrome');
  return found;
}

if (import.meta.main) {
  try {
    console.log(browserPath());
  } catch (error) {
    console.error(`wasmscope: ${error.message}`);
    process.exitCode = 1;
  }
}
