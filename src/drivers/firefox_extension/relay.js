// Carries a poll from the page, where WebDriver's scripts run, to the background script and back.

function listenForPolls() {
  addEventListener('tabwire:poll', answerPoll);
}

/** @param {Event} poll */
async function answerPoll(poll) {
  poll.preventDefault();
  const detail = JSON.stringify(await browser.runtime.sendMessage(null).catch(() => null));
  dispatchEvent(new CustomEvent('tabwire:news', { detail }));
}

listenForPolls();
// `document.open()` erases the window's listeners.
new MutationObserver(listenForPolls).observe(document, { childList: true });
