// Encodes what a call gives back to the service.

/** @param {unknown} value @returns {string} */
export function toJson(value) {
  // Old libraries give arrays and objects a `toJSON` that encodes them twice.
  const legacy = [Array, Object].map(({ prototype }) => ({ prototype, method: Object.getOwnPropertyDescriptor(prototype, 'toJSON') }));
  for (const { prototype, method } of legacy) if (method) Reflect.deleteProperty(prototype, 'toJSON');
  try {
    return JSON.stringify(value) ?? 'null';
  } finally {
    for (const { prototype, method } of legacy) if (method) Reflect.defineProperty(prototype, 'toJSON', method);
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
