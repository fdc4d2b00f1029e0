// What `wasmscope` is in Node. It ships as it is, so that it can explain a package whose dist/ was never built.

const NOT_BUILT =
  'wasmscope is not built. From a git URL, install it again without --ignore-scripts, or install a tarball. ' +
  'In a checkout, run scripts/build.';

/** @type {typeof import('#built').default} */
export default async function createModule(options) {
  const built = await import('#built').catch((cause) => {
    throw cause.code === 'ERR_MODULE_NOT_FOUND' ? new Error(NOT_BUILT, { cause }) : cause;
  });
  return built.default(options);
}
