// Carries a poll from the page, where WebDriver's scripts run, to the background script and back.

function listenForPolls() {
  addEventListener('tabwire:poll', answerPoll);
  addEventListener('tabwire:trace', passTrace);
}

/** @param {Event} trace */
function passTrace(trace) {
  browser.runtime.sendMessage({ trace: Number(Reflect.get(trace, 'detail')) });
}

/** @param {Event} poll */
async function answerPoll(poll) {
  poll.preventDefault();
  const detail = JSON.stringify(await browser.runtime.sendMessage({ lastSeen: Number(Reflect.get(poll, 'detail')) }).catch(() => null));
  dispatchEvent(new CustomEvent('tabwire:events', { detail }));
}

listenForPolls();
// `document.open()` erases the window's listeners.
new MutationObserver(listenForPolls).observe(document, { childList: true });

/** @type {any} */ (window).navigation?.addEventListener('navigate', (/** @type {any} */ event) => {
  if (event.downloadRequest !== null) browser.runtime.sendMessage({ download: event.destination.url });
});

// The service fills in the channel's name.
addEventListener('COOKIE-CHANNEL', async (request) => {
  request.preventDefault();
  const cookies = await browser.runtime.sendMessage({ cookies: /** @type {CustomEvent} */ (request).detail });
  dispatchEvent(new CustomEvent('COOKIE-CHANNEL:answer', { detail: JSON.stringify(cookies) }));
});
