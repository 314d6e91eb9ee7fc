// Open requests for a person, and the forms that answer them.

import { byId, make, messageOf, onSubmit } from './dom.js';
import { onSelect, selected } from './selection.js';
import { call, on } from './socket.js';

const panel = byId('requests', HTMLElement);

/** A card outlives a visit to another task, and with it what was typed. @type {Map<string, Card>} */
const cards = new Map();
/** @type {(() => void)[]} */
const listeners = [];

class Card {
  clock = make('span', { ariaLive: 'off' });
  error = make('p', { className: 'error', role: 'alert' });
  /** By step id, or under '' for a request with no steps. @type {Map<string, HTMLInputElement>} */
  fields = new Map();

  /** @param {HumanRequest} request */
  constructor(request) {
    this.request = request;
    const { steps, prompt } = request;
    const questions = steps ? steps.flatMap((step) => this.#ask(step.stepId, step)) : this.#ask('', request);
    this.form = make(
      'form',
      { className: 'card request' },
      make('header', {}, make('strong', {}, 'Needs a person'), this.clock),
      ...(steps ? [make('p', {}, prompt), ...pictureOf(request)] : []),
      ...questions,
      this.error,
      make('div', { className: 'actions' }, make('button', { className: 'primary' }, 'Send answer')),
    );
    onSubmit(this.form, () => this.#submit().catch((error) => (this.error.textContent = messageOf(error))));
  }

  /** @param {string} stepId @param {Question} question @returns {HTMLElement[]} */
  #ask(stepId, question) {
    const placeholder = stepId ? '' : 'Your answer, or leave empty for “done”';
    const field = make('input', { autocomplete: 'off', spellcheck: false, placeholder });
    this.fields.set(stepId, field);
    return [make('label', {}, question.prompt, ...pictureOf(question), field)];
  }

  async #submit() {
    const { id, requestId, steps } = this.request;
    const filled = [...this.fields].filter(([, field]) => field.value && !field.disabled);
    const answers = Object.fromEntries(filled.map(([stepId, field]) => [stepId, field.value]));
    if (steps && filled.length === 0) throw new Error('Answer at least one step.');
    await call('submit_human_input', id, steps ? { requestId, answers } : { requestId, answer: answers[''] ?? 'done' });
    this.error.textContent = '';
  }

  render() {
    const seconds = Math.max(0, Math.round((this.request.expiresAt - Date.now()) / 1000));
    this.clock.textContent = seconds < 3600 ? `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')} left` : '';
    for (const { stepId, status } of this.request.steps ?? []) {
      if (status === 'answered') Object.assign(this.fields.get(stepId) ?? {}, { disabled: true, value: '', placeholder: 'Answered' });
    }
  }
}

/** @param {Question} question @returns {HTMLElement[]} */
function pictureOf({ imageBase64 }) {
  return imageBase64 ? [make('img', { src: `data:image/png;base64,${imageBase64}`, alt: 'The part of the page in question' })] : [];
}

/** @param {string} id @returns {boolean} */
export function isWaiting(id) {
  return [...cards.values()].some(({ request }) => request.id === id);
}

/** @param {() => void} listener */
export function onRequestsChange(listener) {
  listeners.push(listener);
}

export async function loadRequests() {
  /** @type {{requests: HumanRequest[]}} */
  const { requests } = await call('list_human_inputs');
  for (const [requestId, card] of cards) {
    if (requests.some((request) => request.requestId === requestId)) continue;
    card.form.remove();
    cards.delete(requestId);
  }
  for (const request of requests) {
    cards.set(request.requestId, Object.assign(cards.get(request.requestId) ?? new Card(request), { request }));
  }
  render();
  document.title = cards.size > 0 ? `(${cards.size}) Needs a person · tabwire` : 'tabwire';
  for (const listener of listeners) listener();
}

function render() {
  for (const card of cards.values()) {
    if (card.request.id !== selected) card.form.remove();
    else if (!card.form.isConnected) panel.append(card.form);
    card.render();
  }
}

on('human_input', loadRequests);
on('task_closed', (id) => isWaiting(id) && loadRequests());
onSelect(render);
setInterval(render, 1000);
