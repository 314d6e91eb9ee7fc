// Keeps the list of every `fetch` and XHR in flight, whatever caused it.

/** @type {Map<object, string>} */
const inFlight = new Map();
let requestsBegun = 0;
const trackedFromStart = document.readyState === 'loading' && !document.body;

/** @param {object} request @param {unknown} resource */
function beginRequest(request, resource) {
  inFlight.set(request, bareUrl(resource));
  requestsBegun++;
}

/** @template T @param {Promise<T>} outcome @param {unknown} resource @returns {Promise<T>} `outcome` */
function inFlightUntil(outcome, resource) {
  const end = () => inFlight.delete(outcome);
  beginRequest(outcome, resource);
  apply(nativeThen, outcome, [end, end]);
  return outcome;
}

function traffic() {
  return { requests: [...inFlight.values()], requestsBegun, tracked: trackedFromStart };
}
