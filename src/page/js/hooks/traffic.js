// Keeps the list of every `fetch` and XHR in flight, whatever caused it.

import { whenSettled } from '../shared/natives.js';
import { bareUrl } from './format.js';

/** @type {Map<object, string>} */
const inFlight = new Map();
let requestsBegun = 0;
const trackedFromStart = document.readyState === 'loading' && !document.body;

/** @param {object} request @param {unknown} resource */
export function beginRequest(request, resource) {
  inFlight.set(request, bareUrl(resource));
  requestsBegun++;
}

/** @param {object} request */
export const endRequest = (request) => void inFlight.delete(request);

/** @template T @param {Promise<T>} outcome @param {unknown} resource @returns {Promise<T>} `outcome` */
export function inFlightUntil(outcome, resource) {
  const end = () => endRequest(outcome);
  beginRequest(outcome, resource);
  whenSettled(outcome, end, end);
  return outcome;
}

export function traffic() {
  return { requests: [...inFlight.values()], requestsBegun, tracked: trackedFromStart };
}

export function requestState() {
  return { finished: performance.getEntriesByType('resource').length + requestsBegun, inFlight: inFlight.size };
}
