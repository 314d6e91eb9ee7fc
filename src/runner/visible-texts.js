// Lists each text in the viewport with its box. The values to hide are matched by the caller, so the page never sees them.
(() => {
  /** @type {[string, number, number, number, number][]} */
  const texts = [];
  /** @type {typeof texts} Frames of other origins, which cannot be read from here. */
  const frames = [];

  /**
   * @param {Node} root
   * @param {number} left
   * @param {number} top
   */
  function collect(root, left, top) {
    /** @type {(text: string, box: DOMRect, list?: typeof texts) => void} */
    const add = (text, { x, y, width, height }, list = texts) => {
      const shows = width > 0 && top + y < innerHeight && top + y + height > 0;
      if (shows) list.push([text, left + x, top + y, width, height]);
    };
    const owner = root.ownerDocument ?? /** @type {Document} */ (root);
    const walker = owner.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
    const range = owner.createRange();
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      if (node.nodeValue?.trim()) {
        range.selectNodeContents(node);
        add(node.nodeValue, range.getBoundingClientRect());
      }
      const element = /** @type {HTMLInputElement & HTMLIFrameElement} */ (node);
      if (['input', 'textarea', 'select'].includes(element.localName) && element.type !== 'password') {
        add(element.value, element.getBoundingClientRect());
      }
      if (element.shadowRoot) collect(element.shadowRoot, left, top);
      if (element.contentDocument) {
        const { x, y } = element.getBoundingClientRect();
        collect(element.contentDocument, left + x + element.clientLeft, top + y + element.clientTop);
      } else if (element.contentWindow) {
        add('', element.getBoundingClientRect(), frames);
      }
    }
  }

  collect(document, 0, 0);
  return { width: innerWidth, texts, frames };
})();
