// WASI's poll_oneoff. The shim's takes one subscription only, and misreads an absolute time as a duration.

const SUBSCRIPTION = { size: 48, type: 8, clock: 16, timeout: 24, flags: 40 };
const EVENT = { size: 32, type: 10 };
const ERRNO_INVAL = 28;

/** By the shim's clocks. A file is always ready. */
function msUntilReady(memory: DataView, at: number): number {
  if (memory.getUint8(at + SUBSCRIPTION.type) !== 0) return 0;
  const timeoutMs = Number(memory.getBigUint64(at + SUBSCRIPTION.timeout, true)) / 1e6;
  const isAbsolute = memory.getUint16(at + SUBSCRIPTION.flags, true) & 1;
  const nowMs = memory.getUint32(at + SUBSCRIPTION.clock, true) === 0 ? Date.now() : performance.now();
  return Math.max(0, isAbsolute ? timeoutMs - nowMs : timeoutMs);
}

function block(ms: number): void {
  // A page's own thread may not wait, so there it spins.
  const mayWait = typeof document !== 'object' && typeof SharedArrayBuffer === 'function';
  for (const end = performance.now() + ms; performance.now() < end; ) {
    if (mayWait) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, end - performance.now());
  }
}

export function pollOneoff(memory: DataView, subscriptions: number, events: number, count: number, written: number) {
  if (count <= 0 || subscriptions + count * SUBSCRIPTION.size > memory.byteLength) return ERRNO_INVAL;
  const pending = Array.from({ length: count }, (_, i) => {
    const at = subscriptions + i * SUBSCRIPTION.size;
    return {
      id: memory.getBigUint64(at, true),
      type: memory.getUint8(at + SUBSCRIPTION.type),
      ms: msUntilReady(memory, at),
    };
  });
  const soonest = pending.reduce((least, { ms }) => Math.min(least, ms), Number.POSITIVE_INFINITY);
  block(soonest);
  const ready = pending.filter(({ ms }) => ms === soonest);
  new Uint8Array(memory.buffer, events, ready.length * EVENT.size).fill(0);
  for (const [i, { id, type }] of ready.entries()) {
    memory.setBigUint64(events + i * EVENT.size, id, true);
    memory.setUint8(events + i * EVENT.size + EVENT.type, type);
  }
  memory.setUint32(written, ready.length, true);
  return 0;
}
