// The box that sends any command to the open task, with help from the command's schema.

import { byId, make, messageOf, onSubmit } from './dom.js';
import { parametersOf } from './schema.js';
import { onSelect, selected } from './selection.js';
import { call, send } from './socket.js';

const MAX_SHOWN_STRING = 20_000;

const form = byId('command-form', HTMLFormElement);
const methodField = byId('method', HTMLInputElement);
const paramsField = byId('params', HTMLTextAreaElement);
const help = byId('command-help', HTMLElement);
const output = byId('reply', HTMLOutputElement);

/** @type {MethodSchema[]} */
let schemas = [];
/** What was last filled in for the person, which may be replaced without losing anything of theirs. */
let template = '';
let sent = 0;

export async function loadMethods() {
  ({ schemas } = await call('list_methods', undefined, { details: true }));
  byId('methods', HTMLElement).replaceChildren(...schemas.map(({ method }) => make('option', { value: method })));
  showHelp();
}

function typedMethod() {
  return methodField.value.trim().toLowerCase();
}

function showHelp() {
  const schema = schemas.find(({ method }) => method === typedMethod());
  if (!schema) return help.replaceChildren(`Send any of the ${schemas.length} commands. Choose one to see its parameters.`);
  const parameters = parametersOf(schema.params);
  const rows = parameters.flatMap(({ name, type, required, description }) => [
    make('dt', {}, name),
    make('dd', { className: 'type' }, required ? `${type}, required` : type),
    make('dd', {}, description),
  ]);
  help.replaceChildren(make('p', {}, schema.summary), make('dl', {}, ...rows));
  if (paramsField.value !== template && paramsField.value.trim()) return;
  paramsField.value = template = JSON.stringify(schema.example);
}

/** @param {string} text @param {boolean} [failed] */
function showReply(text, failed = false) {
  output.textContent = text;
  output.classList.toggle('failed', failed);
  output.hidden = !text;
}

/** @param {string} _key @param {unknown} value @returns {unknown} */
function shorten(_key, value) {
  if (typeof value !== 'string') return value;
  const longest = /^[\w+/=:;,]{1000}/.test(value) ? 60 : MAX_SHOWN_STRING;
  return value.length > longest ? `${value.slice(0, longest)}… (${value.length} characters)` : value;
}

async function sendCommand() {
  let params;
  try {
    params = JSON.parse(paramsField.value.trim() || '{}');
  } catch (error) {
    return showReply(`The parameters are not JSON: ${messageOf(error)}`, true);
  }
  const turn = ++sent;
  template = paramsField.value;
  showReply('Waiting for the reply…');
  const { ok, msg, data = {} } = await send(typedMethod(), selected, params);
  if (turn === sent) showReply(`${ok ? 'ok' : msg}\n${JSON.stringify(data, shorten, 2)}`, !ok);
}

onSubmit(form, sendCommand);
methodField.oninput = () => {
  sent++;
  showReply('');
  showHelp();
};
paramsField.addEventListener('keydown', (event) => {
  if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
});
onSelect(() => {
  sent++;
  showReply('');
});
