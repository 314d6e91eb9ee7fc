// Turns values into short lines, as a console would show them.

const MAX_LINE = 4000;

/** @param {any} value @param {number} depth @param {{left: number}} budget @returns {string} */
function describeValue(value, depth, budget) {
  budget.left--;
  if (typeof value === 'string') return depth ? JSON.stringify(value.slice(0, MAX_LINE)) : value.slice(0, MAX_LINE + 1);
  if (typeof value === 'function') return `[Function ${value.name}]`;
  if (value === null || typeof value !== 'object') return String(value);
  if (value instanceof Error || value instanceof RegExp || value instanceof Date) return String(value);
  if (value instanceof Node) return `<${value.nodeName.toLowerCase()}${value instanceof Element && value.id ? `#${value.id}` : ''}>`;
  const listed = Array.isArray(value) || value instanceof Set || value instanceof Map || value instanceof Uint8Array;
  if (depth > 3) return listed ? '[…]' : '{…}';
  const parts = [];
  for (const item of listed ? /** @type {Iterable<any>} */ (value) : Object.keys(value)) {
    if (budget.left <= 0) {
      parts.push('…');
      break;
    }
    // Getters are not called, since they may change the page.
    const property = listed ? { value: item } : (Object.getOwnPropertyDescriptor(value, item) ?? {});
    const text = 'value' in property ? describeValue(property.value, depth + 1, budget) : '(getter)';
    parts.push(listed ? text : `${item}: ${text}`);
  }
  return listed ? `[${parts.join(', ')}]` : `{${parts.join(', ')}}`;
}

/** @param {unknown[]} values @returns {string} */
export function formatLine(values) {
  const budget = { left: 200 };
  const describe = (/** @type {unknown} */ value) => {
    try {
      return describeValue(value, 0, budget);
    } catch {
      return '[unreadable]';
    }
  };
  const [first, ...rest] = values;
  const substitute = (/** @type {string} */ code) => {
    if (rest.length === 0) return code;
    const text = describe(rest.shift());
    return code === '%c' ? '' : text;
  };
  const head = values.length === 0 ? '' : describe(first);
  const line = [typeof first === 'string' ? head.replace(/%[sdifoOc]/g, substitute) : head, ...rest.slice(0, 50).map(describe)].join(' ');
  return line.length > MAX_LINE ? `${line.slice(0, MAX_LINE)}…` : line;
}

/** @param {any} resource a URL, request or response @returns {string} its URL without the query, which may be secret */
export function bareUrl(resource) {
  return String(resource?.url ?? resource).split('?')[0].slice(0, 200);
}
