// The flame graph. d3-flame-graph lays out and draws the frames that frames.ts chooses; this adds zoom, search and the
// keyboard, which must reach what is not drawn.
import flamegraph from 'd3-flame-graph';
import { select } from 'd3-selection';
import { byId } from '../dom.js';
import { describeFrame, hideTooltip, showTooltip } from './frame-text.js';
import { depthOf, type Frame, FrameTree, type Zoom } from './frames.js';
import { METRICS } from './metrics.js';
import { at, NO_FUNCTION, ROOT } from './model.js';
import type { Search } from './search.js';
import type { Weighed } from './weighed.js';

/** As in styles/flame-graph.css. */
const ROW_PIXELS = 20;
const SHADES = 5;
/** The library hides a narrower label, which the browser would still lay out. */
const MIN_LABEL_PIXELS = 35;

const nothing = () => {};

/** The same wherever the name appears. */
const shadeOf = (name: string) =>
  [...name].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 101, 7) % SHADES;

const frameAt = (target: EventTarget | null) => {
  const group = (target as Element).closest('g');
  return group ? select<SVGGElement, { data: Frame }>(group).datum().data : undefined;
};

/** The library animates each frame in, with no way to turn that off. This jumps to the end, and adds our colours. */
function finishFrame(group: SVGGElement): Frame {
  const frame = frameAt(group) as Frame;
  const width = Number(group.getAttribute('width'));
  select(group).select('rect').interrupt().attr('width', width);
  select(group).select('div').interrupt().text(frame.name);
  if (width < MIN_LABEL_PIXELS) group.querySelector('foreignObject')?.remove();
  group.classList.add(frame.kind, frame.fn === NO_FUNCTION ? 'plain' : `shade-${shadeOf(frame.name)}`);
  return frame;
}

export class FlameGraph {
  readonly #view = byId('flame');
  readonly #chart = flamegraph<Frame>()
    .cellHeight(ROW_PIXELS)
    .inverted(true)
    .resetHeightOnZoom(true)
    .tooltip(Object.assign(() => {}, { show: nothing, hide: nothing })); // or it makes its own
  readonly #onSelect: (fn: number) => void;
  readonly #drawn = new Map<Frame, SVGGElement>();
  #profile!: Weighed;
  #search!: Search;
  #frames: FrameTree | undefined;
  #zoom: Zoom = { node: ROOT };
  #selected = NO_FUNCTION;
  #cursor!: Frame;

  /** `onSelect` is called when the user moves to a function's frame. */
  constructor(onSelect: (fn: number) => void) {
    this.#onSelect = onSelect;
    const onClick = (event: MouseEvent) => {
      // The library's own zoom knows only the frames that it has been given.
      event.stopPropagation();
      const frame = frameAt(event.target);
      if (frame) this.#enter(frame);
    };
    this.#view.addEventListener('click', onClick, { capture: true });
    this.#view.addEventListener('mousemove', (event) => {
      const frame = frameAt(event.target);
      if (frame) showTooltip(describeFrame(this.#profile, frame), event);
      else hideTooltip();
    });
    this.#view.addEventListener('mouseleave', hideTooltip);
    this.#view.addEventListener('keydown', (event) => this.#onKey(event));
    byId('reset-zoom').addEventListener('click', () => {
      this.#view.focus();
      this.zoomTo({ node: ROOT });
    });
    let width = 0;
    new ResizeObserver(() => {
      if (width && width !== this.#view.clientWidth && this.#frames) this.#draw();
      width = this.#view.clientWidth;
    }).observe(this.#view, { box: 'border-box' });
  }

  /** Another metric of the same profile keeps the zoom, if that path costs anything by it. */
  show(profile: Weighed, search: Search): void {
    const { node } = this.#zoom;
    const keepsZoom = profile.model === this.#profile?.model && at(profile.nodes.total, node) > 0;
    this.#profile = profile;
    this.#search = search;
    this.zoomTo({ node: keepsZoom ? node : ROOT });
  }

  highlight(search: Search, selected: number): void {
    this.#search = search;
    this.#selected = selected;
    this.#paint();
  }

  zoomTo(zoom: Zoom): void {
    this.#zoom = zoom;
    this.#draw();
  }

  #draw(): void {
    const { whole, metric } = this.#profile;
    // First, or asking for the width would restyle the old frames. This also scrolls back to the top.
    this.#view.replaceChildren();
    this.#drawn.clear();
    const pixels = this.#view.clientWidth;
    byId<HTMLButtonElement>('reset-zoom').disabled = this.#zoom.node === ROOT && !this.#zoom.only;
    byId('flame-empty').textContent = whole > 0 ? '' : `Nothing to draw: ${METRICS[metric].label} is zero throughout.`;
    hideTooltip();

    this.#frames = new FrameTree(this.#profile, this.#zoom, pixels);
    if (whole > 0) this.#chart.width(pixels)(select(this.#view).datum(at(at(this.#frames.rows, 0), 0)));
    for (const group of this.#view.querySelectorAll('g')) this.#drawn.set(finishFrame(group), group);
    this.#setCursor(this.#frames.focus);
  }

  #paint(): void {
    const search = this.#search;
    this.#view.classList.toggle('searching', search.isActive);
    for (const [frame, { classList }] of this.#drawn) {
      const matches = () => frame.zoom.only?.some((node) => search.reaches(node)) ?? search.has(frame.fn);
      classList.toggle('match', search.isActive && matches());
      classList.toggle('selected', frame.fn === this.#selected && frame.fn !== NO_FUNCTION);
      classList.toggle('cursor', frame === this.#cursor);
    }
  }

  #setCursor(frame: Frame): void {
    this.#cursor = frame;
    byId('flame-readout').replaceChildren(...describeFrame(this.#profile, frame));
    this.#paint();
  }

  #enter({ zoom, fn }: Frame): void {
    this.zoomTo(zoom);
    if (fn !== NO_FUNCTION) this.#onSelect(fn);
  }

  #moveTo(frame: Frame | undefined): void {
    if (!frame) return;
    this.#setCursor(frame);
    if (frame.fn !== NO_FUNCTION) this.#onSelect(frame.fn);
    this.#drawn.get(frame)?.scrollIntoView({ block: 'nearest' });
  }

  #zoomOut(): void {
    const { node, only } = this.#zoom;
    this.zoomTo({ node: only ? node : at(this.#profile.model.tree.parent, node) });
  }

  #onKey(event: KeyboardEvent): void {
    if (!this.#frames || event.ctrlKey || event.metaKey || event.altKey) return;
    const cursor = this.#cursor;
    const row = at(this.#frames.rows, depthOf(cursor));
    const actions: Record<string, () => void> = {
      ArrowUp: () => this.#moveTo(cursor.parent),
      ArrowDown: () => this.#moveTo(cursor.children[0]),
      ArrowLeft: () => this.#moveTo(row[row.indexOf(cursor) - 1]),
      ArrowRight: () => this.#moveTo(row[row.indexOf(cursor) + 1]),
      Enter: () => this.#enter(cursor),
      Backspace: () => this.#zoomOut(),
      Escape: () => this.zoomTo({ node: ROOT }),
    };
    const action = actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }
}
