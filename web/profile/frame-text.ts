// Describes a frame of the flame graph: in a tooltip for the pointer, and in a line below it for the keyboard.
import { byId, element } from '../dom.js';
import { formatCount, plural } from '../numbers.js';
import type { Frame } from './frames.js';
import { at, NO_FUNCTION } from './model.js';
import type { Weighed } from './weighed.js';

const TOOLTIP_GAP = 14;

function figuresOf(profile: Weighed, { kind, fn, zoom, value }: Frame): string {
  const withShare = (cost: number) => `${profile.format(cost)} (${profile.share(cost)})`;
  if (zoom.only) return `${withShare(value)} in ${plural(zoom.only.length, 'callee')}. Zoom in to see more.`;
  if (kind === 'gap') return 'Zoom out to see them.';
  const figures = [`Total ${withShare(at(profile.nodes.total, zoom.node))}`];
  if (fn === NO_FUNCTION) return figures.join();
  if (profile.metric !== 'calls') figures.push(`Self ${withShare(at(profile.nodes.self, zoom.node))}`);
  const calls = profile.model.costs.calls?.nodes.self[zoom.node];
  if (calls !== undefined) figures.push(`Calls ${formatCount(calls)}`);
  return figures.join(' · ');
}

export const describeFrame = (profile: Weighed, frame: Frame) => [
  element('b.name', frame.name),
  element('span', figuresOf(profile, frame)),
];

export function showTooltip(content: Node[], { clientX, clientY }: MouseEvent): void {
  const tooltip = byId('tooltip');
  tooltip.replaceChildren(...content);
  tooltip.hidden = false;
  const { offsetWidth, offsetHeight } = tooltip;
  const left = Math.max(0, Math.min(clientX + TOOLTIP_GAP, innerWidth - offsetWidth - TOOLTIP_GAP));
  const fitsBelow = clientY + TOOLTIP_GAP + offsetHeight < innerHeight;
  tooltip.style.translate = `${left}px ${fitsBelow ? clientY + TOOLTIP_GAP : clientY - TOOLTIP_GAP - offsetHeight}px`;
}

export function hideTooltip(): void {
  byId('tooltip').hidden = true;
}
