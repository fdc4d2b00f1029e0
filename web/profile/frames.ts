// Chooses the frames of the flame graph. There are never many, however large the profile: what is too narrow or too
// deep to draw is stood for by a frame that zooms in on it.
import { formatCount, plural } from '../numbers.js';
import { at, NO_FUNCTION, ROOT } from './model.js';
import type { Weighed } from './weighed.js';

const MAX_FRAMES = 500;
const MAX_ROWS = 64;
const MAX_CALLERS = 4;
const MIN_FRAME_PIXELS = 4;
/** Narrow siblings are grouped until they fill this share of the width, so each zoom on a group magnifies as much. */
const GROUP_SHARE = 1 / 16;

/** What fills the width: a call path, or only some of its callees. */
export interface Zoom {
  node: number;
  only?: number[];
}

export interface Frame {
  /** A `caller` is above what fills the width. A `group` stands for narrow callees, and a `gap` for rows left out. */
  kind: 'call' | 'caller' | 'group' | 'gap';
  name: string;
  /** Its width, as a cost. */
  value: number;
  fn: number;
  /** Where a click on it leads. */
  zoom: Zoom;
  parent?: Frame;
  children: Frame[];
}

export class FrameTree {
  /** From the top, each from the left. The first holds only the root. */
  readonly rows: Frame[][] = [];
  /** The frame of the zoom's own node. */
  readonly focus: Frame;
  readonly #profile: Weighed;
  readonly #width: number;

  constructor(profile: Weighed, zoom: Zoom, pixels: number) {
    this.#profile = profile;
    this.#width = this.#costOf(zoom.only ?? [zoom.node]);
    this.focus = this.#addCallers(zoom);
    const rowsAbove = this.rows.length;
    let minCost = (this.#width * MIN_FRAME_PIXELS) / pixels;
    while (!this.#addCallees(zoom, minCost)) {
      this.rows.length = rowsAbove;
      this.focus.children = [];
      minCost *= 1.5;
    }
  }

  /** Returns the lowest frame. */
  #addCallers({ node, only }: Zoom): Frame {
    const { parent } = this.#profile.model.tree;
    const path = [node];
    for (let above = node; above !== ROOT; above = at(parent, above)) path.push(at(parent, above));
    path.reverse();
    // The root and the nearest callers stay. A gap leads to the first caller that did not.
    const left = path.length > MAX_CALLERS + 3 ? path.splice(1, path.length - MAX_CALLERS - 2) : [];

    let frame: Frame | undefined;
    for (const caller of path) {
      frame = this.#addCall(frame, caller, caller === node && !only ? 'call' : 'caller', this.#width);
      if (caller === ROOT && left.length > 0) {
        const zoom = { node: at(left, left.length - 1) };
        frame = this.#addStandIn(frame, 'gap', plural(left.length, 'more caller'), this.#width, zoom);
      }
    }
    return frame as Frame;
  }

  /** Row by row. False if that makes too many frames. */
  #addCallees({ only }: Zoom, minCost: number): boolean {
    let count = 0;
    for (let depth = this.rows.length - 1; depth < this.rows.length; depth++) {
      for (const frame of at(this.rows, depth)) {
        if (frame.fn === NO_FUNCTION && frame !== this.focus) continue;
        const { node } = frame.zoom;
        const callees = (frame === this.focus && only) || this.#profile.childrenOf(node);
        if (callees.length === 0) continue;
        if (depth < MAX_ROWS - 2) this.#addSiblings(frame, callees, minCost);
        else this.#addStandIn(frame, 'gap', 'deeper calls', this.#costOf(callees), { node, only: callees });
        count += frame.children.length;
        if (count > MAX_FRAMES) return false;
      }
    }
    return true;
  }

  #addSiblings(parent: Frame, siblings: number[], minCost: number): void {
    const { total } = this.#profile.nodes;
    let only: number[] = [];
    let cost = 0;
    for (const [index, node] of siblings.entries()) {
      if (at(total, node) >= minCost) {
        this.#addCall(parent, node, 'call', at(total, node));
        continue;
      }
      only.push(node);
      cost += at(total, node);
      if (cost < this.#width * GROUP_SHARE && index < siblings.length - 1) continue;
      if (cost >= minCost / 2) {
        this.#addStandIn(parent, 'group', `${formatCount(only.length)} more`, cost, { node: parent.zoom.node, only });
      }
      [only, cost] = [[], 0];
    }
  }

  #addCall(parent: Frame | undefined, node: number, kind: Frame['kind'], value: number): Frame {
    const fn = at(this.#profile.model.tree.functionOf, node);
    const name = this.#profile.nameOf(fn);
    return this.#add({ kind, name, value, fn, zoom: { node }, parent, children: [] });
  }

  #addStandIn(parent: Frame, kind: Frame['kind'], name: string, value: number, zoom: Zoom): Frame {
    return this.#add({ kind, name, value, fn: NO_FUNCTION, zoom, parent, children: [] });
  }

  #add(frame: Frame): Frame {
    frame.parent?.children.push(frame);
    const depth = depthOf(frame);
    if (depth === this.rows.length) this.rows.push([]);
    at(this.rows, depth).push(frame);
    return frame;
  }

  #costOf(nodes: number[]): number {
    return nodes.reduce((sum, node) => sum + at(this.#profile.nodes.total, node), 0);
  }
}

export const depthOf = ({ parent }: Frame): number => (parent ? depthOf(parent) + 1 : 0);
