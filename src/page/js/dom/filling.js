// Makes a field hold a text. One edit comes first; keys follow only where the field shows that it needs them. Each way is
// a step for the service, which sends the keys.

import { focusedElement, hasEditContext } from '../shared/elements.js';
import { hooks } from '../shared/hooks.js';
import { fillMethod, holdsTypedValue, rawValue } from './controls.js';
import { mention } from './describe.js';
import { EditGuard, replaceContent, selectContent } from './edit-guard.js';
import { isEditor, surfaceOf } from './editors.js';
import { acceptedValue, caretToEnd, stepTo, takeFocus } from './fields.js';
import { beginTyping, isCodeBox, KeyGuard } from './key-guard.js';
import { notReady } from './not-ready.js';
import { commandKey } from './procedures.js';
import { Fill } from './read-back.js';
import { isDisabled, isReadOnly } from './roles.js';
import { attr, isInput } from './tree.js';

/** @typedef {{step: 'done' | 'lost' | 'type'} | {step: 'press', chords: string[][], guard: number}} Step See filling.rs. */
/** @typedef {Generator<Step, void>} Steps */

const MAX_TYPED = 200;
const selectAll = () => [commandKey(), 'a'];

/** @type {(guard: KeyGuard, ...chords: string[][]) => Step} */
const press = (guard, ...chords) => ({ step: 'press', chords, guard: guard.id });

/** Gives the field the focus, for the next keys. @param {Fill} fill @param {(field: Element) => void} [prepare] */
function aimAt(fill, prepare) {
  if (focusedElement() !== fill.field) takeFocus(fill.field);
  fill.typing = beginTyping(fill.field, prepare);
  fill.typing.holds = () => fill.holds();
  return fill.typing;
}

/** The text's own last key where that is harmless, since key handlers may ask what it was. @param {Fill} fill */
function carrierKey({ field, text, sensitive }) {
  if (sensitive || isEditor(field)) return /^\d+$/.test(text) ? '0' : 'a';
  return /([a-z\d])[^a-z\d]*$/i.exec(text.slice(-MAX_TYPED))?.[1] ?? 'a';
}

/** Where no key gets through, the edit is made in the same instant as the focus is taken. @param {Fill} fill */
function editAtOnce({ field, text }) {
  if (!isDisabled(field) && !isReadOnly(field) && !takeFocus(field)) replaceContent(field, text);
}

/** @param {Fill} fill @param {boolean} keyless @returns {Steps} */
function* fillControl(fill, keyless) {
  const { field, text } = fill;
  const mayType = text !== '' && text.length <= MAX_TYPED && !/[\n\t]/.test(text);
  // Boxes that pass the focus on, and lists of tags, act on each key.
  const overflows = holdsTypedValue(field) && field.maxLength >= 0 && text.length > field.maxLength;
  if (mayType && (overflows || isCodeBox(field) || (isInput(field) && /[,;]\s*$/.test(text)))) return yield* type(fill, selectContent);
  if (keyless) return editAtOnce(fill);
  const typing = aimAt(fill, selectContent);
  const guard = text === '' ? new KeyGuard(typing, { count: 1, text: true }) : new EditGuard(typing, 1, 'beforeinput', { text });
  yield press(guard, [text === '' ? 'Backspace' : carrierKey(fill)]);
  const strayed = guard.verdict().verdict !== 'delivered';
  if (mayType && !strayed) yield* type(fill, selectContent);
  if (guard instanceof EditGuard ? !guard.made : strayed) editAtOnce(fill);
}

/** @param {Fill} fill @param {(field: Element) => void} [prepare] @returns {Steps} */
function* type(fill, prepare) {
  aimAt(fill, prepare);
  yield { step: 'type' };
}

/** With all of a block selected, the shortcut would go on to the blocks around it. @param {Element} editor */
function deselect(editor) {
  if (!surfaceOf(editor) && !getSelection()?.isCollapsed) caretToEnd(editor);
}

/** Reads an editor's whole model, of which it may draw only a part, and leaves the caret at its end. */
class CopyGuard extends KeyGuard {
  /** @param {Fill} fill */
  constructor(fill) {
    super(aimAt(fill, deselect), { count: 2, text: true });
    this.fill = fill;
  }

  /** @param {InputFacts} facts @param {Element} target */
  judge(facts, target) {
    const { field } = this.fill;
    if (facts.type === 'keydown' && facts.key === 'ArrowRight' && target === field) {
      this.fill.copied = hooks.copiedFrom(field) ?? (holdsTypedValue(field) ? field.value : undefined);
    }
    return super.judge(facts, target);
  }
}

/** @type {(fill: Fill) => Step} */
const copy = (fill) => press(new CopyGuard(fill), selectAll(), ['ArrowRight']);

/** Rich text editors join the lines of plain text as they see fit, and keep those of paragraphs. @param {string} text */
function asParagraphs(text) {
  const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  return escaped.split('\n').map((line) => `<p style="white-space:pre-wrap">${line || '<br>'}</p>`).join('');
}

/** @param {Fill} fill @returns {Steps} */
function* fillEditor(fill) {
  const { text } = fill;
  /** @type {(carrier: 'beforeinput' | 'paste' | null, html?: string) => Generator<Step, boolean>} Whether the page took it. */
  function* replace(carrier, html) {
    // In an empty block, the shortcut would select the blocks around it too.
    const first = surfaceOf(fill.field) || rawValue(fill.field) !== '' ? [selectAll()] : [];
    const [typing, count] = [aimAt(fill, deselect), first.length + 1];
    const guard = carrier ? new EditGuard(typing, count, carrier, { text, html }) : new KeyGuard(typing, { count, text: true });
    fill.copied = undefined;
    yield press(guard, ...first, carrier === 'paste' ? [commandKey(), 'v'] : [carrier ? carrierKey(fill) : 'Backspace']);
    const made = !(guard instanceof EditGuard) || guard.made;
    if (made) yield copy(fill);
    return made;
  }
  if (text === '') return void (yield* replace(null));
  const pasted = yield* replace('paste');
  const words = (/** @type {string} */ each) => each.replace(/\s+/g, '');
  if (pasted && words(fill.value()) === words(text)) yield* replace('paste', asParagraphs(text));
  else if (!pasted || rawValue(fill.field) === fill.before) yield* replace('beforeinput');
  // An edit context whose page takes no paste has only keys to go by.
  if (!pasted && hasEditContext(fill.field)) {
    const context = Reflect.get(fill.field, 'editContext');
    yield* type(fill, () => context.updateSelection(0, context.text.length));
  }
}

/** @param {Fill} fill @returns {Steps} */
function* append(fill) {
  if (fill.text === '') return;
  const isDrawn = surfaceOf(fill.field) !== null;
  if (isDrawn && !fill.caret) yield copy(fill);
  yield* type(fill, fill.caret || isDrawn ? undefined : (field) => field === fill.field && caretToEnd(field));
  if (isEditor(fill.field)) yield copy(fill);
}

/** @param {Fill} fill @param {boolean} keyless @returns {Steps} */
function* stepsOf(fill, keyless) {
  if (fill.append) yield* append(fill);
  else if (isEditor(fill.field)) yield* fillEditor(fill);
  else if (fill.text !== '' || fill.before !== '' || fill.field.matches(':invalid')) yield* fillControl(fill, keyless);
}

/** @type {{fill: Fill, steps: Steps} | undefined} */
let current;

/**
 * @param {Element} field
 * @param {{text: string, append: boolean, sensitive: boolean, keyless: boolean}} request `keyless` says that keys are not safe
 * @returns {NotReady | Step}
 */
export function beginFill(field, request) {
  const { text } = request;
  const method = fillMethod(field);
  if (method === 'script') return notReady('needsScript', mention(field));
  if (isInput(field) && text.includes('\n')) return notReady('badValue', 'a one-line field takes no line break; press Enter with send_keys');
  const checked = isInput(field) && (method === 'step' || (field.type === 'number' && !request.append)) ? acceptedValue(field, text) : '';
  if (typeof checked !== 'string') return checked;
  const hadFocus = focusedElement() === field;
  const refused = takeFocus(field);
  if (refused) return refused;
  const fill = new Fill(field, { ...request, append: request.append && method === 'type' }, hadFocus);
  if (method === 'step' && isInput(field)) {
    const keys = checked === fill.before ? [] : stepTo(field, checked);
    current = undefined;
    const typing = Object.assign(beginTyping(field), { holds: () => true });
    return keys.length === 0 ? { step: 'done' } : press(new KeyGuard(typing, { count: keys.length, text: true }), ...keys.map((key) => [key]));
  }
  current = { fill, steps: stepsOf(fill, request.keyless) };
  return current.steps.next().value ?? { step: 'done' };
}

/**
 * The next way to try, once the page has settled without holding the text.
 * @returns {Step}
 */
export function continueFill() {
  if (!current) return { step: 'lost' };
  const { fill, steps } = current;
  if (fill.holds()) return { step: 'done' };
  if (!fill.field.isConnected) {
    const successor = fill.typing?.fields[0].isConnected ? fill.typing.fields[0] : document.getElementById(attr(fill.field, 'id'));
    if (successor?.localName !== fill.field.localName) return { step: 'lost' };
    fill.moveTo(successor);
  }
  return steps.next().value ?? { step: 'done' };
}
