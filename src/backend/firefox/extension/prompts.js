// Keeps a response from opening a prompt of the browser's own, which would stop the page.

/** The requests that have tried the password in their URL. @type {Set<string>} */
const challenged = new Set();

// The launch's preferences keep this one from opening. The service knows which schemes are the browser's own.
browser.webNavigation.onBeforeNavigate.addListener(({ tabId, url }) => {
  if (!/^(https?|about):/.test(url)) note(tabId, { kind: 'externalProtocol', scheme: new URL(url).protocol });
});

browser.webRequest.onHeadersReceived.addListener(
  ({ tabId, requestId, url, type, statusCode, responseHeaders = [] }) => {
    const header = (/** @type {string} */ wanted) => responseHeaders.filter(({ name }) => name.toLowerCase() === wanted);
    const scheme = /^(?!https?:)[a-z][\w+.-]*:/i.exec(header('location')[0]?.value ?? '')?.[0];
    if (scheme && statusCode >= 300 && statusCode < 400 && type.endsWith('_frame')) {
      note(tabId, { kind: 'externalProtocol', scheme });
      if (type === 'main_frame') note(tabId, { kind: 'navigationAborted', requestId });
      return { cancel: true };
    }
    const challenges = header('www-authenticate').filter(({ value = '' }) => /^(basic|digest|ntlm)\b/im.test(value));
    const retried = challenged.delete(requestId);
    if (statusCode !== 401 || challenges.length === 0) return {};
    if (new URL(url).password && !retried) {
      challenged.add(requestId);
      return {};
    }
    note(tabId, { kind: 'authentication' });
    // With no scheme that Firefox knows, the page gets the response.
    return { responseHeaders: responseHeaders.map((each) => (challenges.includes(each) ? { name: each.name, value: 'Dismissed' } : each)) };
  },
  { urls: ['<all_urls>'] },
  ['blocking', 'responseHeaders'],
);
