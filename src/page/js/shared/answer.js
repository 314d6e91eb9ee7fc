// Encodes what a call gives back to the service.

/** @param {unknown} value @returns {string} */
export function toJson(value) {
  // Old libraries give arrays a `toJSON` that encodes them twice.
  const legacy = Object.getOwnPropertyDescriptor(Array.prototype, 'toJSON');
  if (legacy) Reflect.deleteProperty(Array.prototype, 'toJSON');
  try {
    return JSON.stringify(value) ?? 'null';
  } finally {
    if (legacy) Reflect.defineProperty(Array.prototype, 'toJSON', legacy);
  }
}

/**
 * @param {() => unknown} call
 * @param {number} maxChars
 * @returns {Promise<string>} `=` and the result, `!` and an exception, or `#` and the length of an oversized result
 */
export async function answer(call, maxChars) {
  try {
    const json = toJson(await call());
    return json.length > maxChars ? `#${json.length}` : `=${json}`;
  } catch (error) {
    return `!${toJson(String(error).slice(0, 4000))}`;
  }
}
