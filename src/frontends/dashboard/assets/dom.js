// Builds elements from text only, so that nothing from a driven page can become markup here.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function byId(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`the page has no ${kind.name} #${id}`);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {string} name @returns {SVGElement} */
export function icon(name) {
  const [svg, use] = ['svg', 'use'].map((tag) => document.createElementNS('http://www.w3.org/2000/svg', tag));
  use.setAttribute('href', `#icon-${name}`);
  svg.append(use);
  return svg;
}

/** @param {HTMLFormElement} form @param {() => unknown} handle */
export function onSubmit(form, handle) {
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    handle();
  });
}

/**
 * Changes a list that keeps its newest rows, and stays scrolled to its end unless the reader has scrolled away.
 * @param {HTMLElement} list
 * @param {number} most
 * @param {() => void} change
 */
export function followEnd(list, most, change) {
  const atEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 24;
  change();
  while (list.childElementCount > most) list.firstElementChild?.remove();
  if (atEnd) list.scrollTop = list.scrollHeight;
}

/**
 * Hands items over in batches, so that a flood costs one layout for each batch.
 * @template T
 * @param {(items: T[]) => void} flush
 * @returns {{add: (item: T) => void, clear: () => void}}
 */
export function batched(flush) {
  /** @type {T[]} */
  const items = [];
  return {
    add: (item) => void (items.push(item) === 1 && setTimeout(() => flush(items.splice(0)), 50)),
    clear: () => void items.splice(0),
  };
}

/** @param {unknown} error @returns {string} */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
