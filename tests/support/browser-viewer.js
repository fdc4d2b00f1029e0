// A stand-in for profiler.firefox.com, which takes a profile in the two ways that the real one does.

const VIEWER = 'https://profiler.firefox.com';

function viewerScript() {
  const [, way, source] = location.pathname.split('/');
  window.received =
    way === 'from-url'
      ? fetch(decodeURIComponent(source)).then((response) => response.text())
      : new Promise((resolve) => {
          const onMessage = ({ data, source, origin }) => {
            if (data.name === 'ready:request') source.postMessage({ name: 'ready:response' }, origin);
            if (data.name === 'inject-profile') resolve(new TextDecoder().decode(data.profile));
          };
          // The real one listens only once it has loaded, so the first requests go unanswered.
          setTimeout(() => addEventListener('message', onMessage), 300);
        });
}

/** Answers every request to the viewer's origin, from any tab. */
export async function standInForViewer(browser) {
  const session = await browser.target().createCDPSession();
  session.on('Fetch.requestPaused', ({ requestId }) =>
    session.send('Fetch.fulfillRequest', {
      requestId,
      responseCode: 200,
      responseHeaders: [{ name: 'Content-Type', value: 'text/html' }],
      body: btoa(`<link rel="icon" href="data:,"><script>(${viewerScript})()</script>`),
    }),
  );
  await session.send('Fetch.enable', { patterns: [{ urlPattern: `${VIEWER}/*` }] });
}

/** Waits for the viewer's tab, and closes it. Resolves to its `url` and the `json` that it was given. */
export async function viewerReceives(browser) {
  const target = await browser.waitForTarget((candidate) => candidate.url().startsWith(VIEWER));
  const tab = await target.page();
  await tab.waitForFunction(() => 'received' in window, { polling: 50 });
  const received = { url: target.url(), json: await tab.evaluate(() => window.received) };
  await tab.close();
  return received;
}
