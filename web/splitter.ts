// Lets the user resize the element before a separator, by dragging it or with the arrow keys.

const STEP_PIXELS = 32;

/** Sets `--split` on the separator's parent. The style sheet uses it, and keeps it within bounds. */
export function enableSplitter(separator: HTMLElement): void {
  const pane = separator.previousElementSibling as HTMLElement;
  const parent = separator.parentElement as HTMLElement;
  const isVertical = separator.ariaOrientation === 'vertical';
  const sizeOf = (box: HTMLElement) => (isVertical ? box.offsetWidth : box.offsetHeight);
  const resize = (pixels: number) => {
    parent.style.setProperty('--split', `${pixels}px`);
    separator.ariaValueNow = String(Math.round((100 * sizeOf(pane)) / sizeOf(parent)));
  };

  separator.addEventListener('pointerdown', (event) => {
    event.preventDefault();
    separator.setPointerCapture(event.pointerId);
  });
  separator.addEventListener('pointermove', ({ pointerId, clientX, clientY }) => {
    if (!separator.hasPointerCapture(pointerId)) return;
    const { left, top } = pane.getBoundingClientRect();
    resize(isVertical ? clientX - left : clientY - top);
  });
  separator.addEventListener('keydown', (event) => {
    const direction = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    resize(sizeOf(pane) + direction * STEP_PIXELS);
  });
}
