// Records the page's SQLite example and photographs the trace in the Performance panel, into the file named first.
// It drives DevTools through its internals, as they are in Chromium 156.
import { launchBrowser, serveCheckout } from './browser.js';
import { recordTrace } from './devtools.js';
import { pressRun } from './page.js';

/** Runs inside DevTools. */
async function showOurTrack(json) {
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const { TimelinePanel, TimelineSelection } = await import('./panels/timeline/timeline.js');
  const { TraceBounds } = await import('./services/trace_bounds/trace_bounds.js');
  const panel = TimelinePanel.TimelinePanel.instance();
  await panel.loadFromFile(new File([json], 'sqlite.json'));
  while (!panel.hasActiveTrace()) await pause(100);
  await pause(1500);

  const view = panel.getFlameChart();
  for (const [index, { name, expanded }] of view.getMainDataProvider().timelineData().groups.entries()) {
    if (/^(wasmscope|Calls)/.test(name) !== Boolean(expanded)) view.getMainFlameChart().toggleGroupExpand(index);
  }

  const { extensionTrackData } = panel.getParsedTraceForLayoutTests().ExtensionTraceData;
  const calls = extensionTrackData[0].entriesByTrack['Calls (sqlite.wasm)'];
  // Show the stretch with the most calls in it, close enough to read their names. Early ones are full of the gaps in
  // which functions are translated.
  const warm = calls[0].ts + (calls.at(-1).ts - calls[0].ts) / 3;
  const range = 12_000;
  const within = (min) => calls.filter(({ ts, dur }) => ts >= min && ts + dur <= min + range && dur > 400);
  const [busiest] = calls
    .filter(({ ts, dur }) => ts > warm && dur > 400)
    .map(({ ts }) => ({ min: ts, entries: within(ts) }))
    .sort((a, b) => b.entries.length - a.entries.length);
  const { min, entries } = busiest;
  TraceBounds.BoundsManager.instance().setTimelineVisibleWindow({ min, max: min + range, range });
  panel.select(TimelineSelection.selectionFromEvent(entries.toSorted((a, b) => b.dur - a.dur)[0]));
  await pause(1500);
}

const [browser, host] = await Promise.all([launchBrowser(), serveCheckout()]);
try {
  const page = await browser.newPage();
  await page.goto(host.pageUrl);
  await pressRun(page);
  const trace = await recordTrace(page, () => pressRun(page));

  const tools = await browser.newPage();
  await tools.setViewport({ width: 1280, height: 800 });
  await tools.evaluateOnNewDocument(() => localStorage.setItem('hide-shortcuts-dialog-for-test', 'true'));
  await tools.goto('devtools://devtools/bundled/devtools_app.html?panel=timeline');
  const panel = await tools.waitForSelector('>>> .panel.timeline');
  await tools.evaluate(showOurTrack, trace);
  await tools.click('>>> [aria-label="Hide sidebar"]');
  await tools.mouse.move(0, 0);
  await new Promise((resolve) => setTimeout(resolve, 1000));
  await panel.screenshot({ path: process.argv[2] });
} finally {
  await browser.close();
  host.close();
}
