/**
 * The hooks in the page's world, and in an isolated one the bridge that stands in for them.
 * @type {typeof import('../bridge/index.js').bridge}
 */
export const hooks = Reflect.get(window, 'tabwire.hooks');

/** The same, with what only the page's world has. */
export const pageHooks = /** @type {typeof import('../hooks/index.js').installedHooks} */ (/** @type {unknown} */ (hooks));
