// What must go on while rewritten code holds a worker's thread, and so keeps its events and timers from running.
import type { Core } from '../core.js';

/** Must not throw. Returns true if it took time enough to be left out of the profile. */
type Attendant = (willBlock: boolean) => boolean;

class Attendants {
  /** Whether they are also called about every millisecond. It counts only before the first module is rewritten. */
  atPolls = false;
  readonly all: Attendant[] = [];

  /** Called at least before the guest sleeps or waits, which may be for ever. */
  readonly attend: Attendant = (willBlock) => this.all.reduce((tookLong, each) => each(willBlock) || tookLong, false);
}

const byCore = new WeakMap<Core, Attendants>();

export function attendantsOf(core: Core): Attendants {
  const attendants = byCore.get(core) ?? new Attendants();
  byCore.set(core, attendants);
  return attendants;
}
