// Reads and writes the cookies of all sites.

/** @param {{set?: browser.cookies._SetDetails[], clear?: boolean}} request */
async function answerCookies({ set, clear }) {
  if (set) await Promise.allSettled(set.map((details) => browser.cookies.set(details)));
  if (clear) await browser.browsingData.removeCookies({});
  return browser.cookies.getAll({ partitionKey: {} });
}
