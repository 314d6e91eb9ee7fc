// What a solver may do: product commands, none of which runs a script of its own.
import assert from 'node:assert/strict';

const ENTITIES = { '&amp;': '&', '&#39;': "'", '&lt;': '<', '&gt;': '>' };

/** A selector's form of an exact text. */
export const exactly = (text) => JSON.stringify(text);

export class Player {
  #send;

  constructor(send) {
    this.#send = send;
  }

  call(method, params = {}) {
    assert.doesNotMatch(method, /execute_js|wait_for_function/);
    assert.notEqual(params.mode, 'js');
    return this.#send(method, params);
  }

  click(target, params) {
    if (typeof target === 'number') return this.call('click_element_by_index', { index: target, ...params });
    return this.call('click_element_by_selector', { selector: target, ...params });
  }

  fill(selector, text) {
    return this.call('input_text_by_selector', { selector, text });
  }

  press(key, repeat = 1) {
    return repeat > 0 ? this.call('press_key', { key, repeat }) : undefined;
  }

  submit() {
    return this.call('click_element_by_role', { role: 'button', name: 'Submit' });
  }

  async text(selector) {
    return (await this.call('get_element_text', { selector })).text.trim();
  }

  async count(selector) {
    return (await this.call('get_element_count', { selector })).count;
  }

  /** The indexed lines of a snapshot, as an agent reads them. */
  async controls(selector = '#area') {
    const { text } = await this.call('get_browser_state', { selector, includeElements: false });
    return [...text.matchAll(/^\t*\[(\d+)\]<(\w+) ([^>\n]*?)(?:>(.*))?\/>$/gm)].map(([, index, tag, attributes, label = '']) => ({
      index: Number(index),
      tag,
      attributes,
      text: label.replace(/&[#\w]+;/g, (entity) => ENTITIES[entity]),
    }));
  }

  /** The index of the first control that shows exactly this text. */
  async indexOf(text, selector) {
    return (await this.controls(selector)).find((control) => control.text === text)?.index;
  }
}
