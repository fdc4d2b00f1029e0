// WASI's poll_oneoff. The shim's takes one subscription only, and misreads an absolute time as a duration.
import type { World } from './world.js';

const SUBSCRIPTION = { size: 48, type: 8, clock: 16, timeout: 24, flags: 40 };
const EVENT = { size: 32, type: 10 };
const ERRNO_INVAL = 28;

/** A file is always ready. */
function delayOf(world: World, memory: DataView, at: number): bigint {
  if (memory.getUint8(at + SUBSCRIPTION.type) !== 0) return 0n;
  const timeout = memory.getBigUint64(at + SUBSCRIPTION.timeout, true);
  const isAbsolute = memory.getUint16(at + SUBSCRIPTION.flags, true) & 1;
  const now = world.now(memory.getUint32(at + SUBSCRIPTION.clock, true));
  if (!isAbsolute) return timeout;
  return timeout > now ? timeout - now : 0n;
}

export function pollOneoff(
  world: World,
  memory: DataView,
  subscriptions: number,
  events: number,
  count: number,
  written: number,
) {
  if (count <= 0 || subscriptions + count * SUBSCRIPTION.size > memory.byteLength) return ERRNO_INVAL;
  const pending = Array.from({ length: count }, (_, i) => {
    const at = subscriptions + i * SUBSCRIPTION.size;
    return {
      id: memory.getBigUint64(at, true),
      type: memory.getUint8(at + SUBSCRIPTION.type),
      delay: delayOf(world, memory, at),
    };
  });
  const soonest = pending.reduce((least, next) => (next.delay < least.delay ? next : least)).delay;
  world.sleep(soonest);
  const ready = pending.filter(({ delay }) => delay === soonest);
  new Uint8Array(memory.buffer, events, ready.length * EVENT.size).fill(0);
  for (const [i, { id, type }] of ready.entries()) {
    memory.setBigUint64(events + i * EVENT.size, id, true);
    memory.setUint8(events + i * EVENT.size + EVENT.type, type);
  }
  memory.setUint32(written, ready.length, true);
  return 0;
}
