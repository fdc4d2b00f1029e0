// Stands in for import.meta.url in a classic script, which can learn its address only in a page, as it first runs.
const scriptUrl = (globalThis.document?.currentScript as HTMLScriptElement | null)?.src || globalThis.location?.href;

export { scriptUrl as 'import.meta.url' };
