// Wraps the page's functions, keeping their names and lengths. A hook that fails must not make the page's call fail.

const { apply, construct } = Reflect;

/** @param {() => void} bookkeeping */
export function ignoringErrors(bookkeeping) {
  try {
    bookkeeping();
  } catch {
    // The page has broken a built-in, and this work goes uncounted.
  }
}

/**
 * Replaces a method, if this browser has it. If `around` throws, the original still runs exactly once.
 * @param {any} owner
 * @param {string} name
 * @param {(call: (...args: any[]) => any, args: any[], self: any) => any} around
 */
export function wrap(owner, name, around) {
  if (typeof owner?.[name] !== 'function') return;
  owner[name] = new Proxy(owner[name], {
    apply(original, self, args) {
      let called = false;
      let returned = false;
      let result;
      const call = (/** @type {unknown[]} */ ...passed) => {
        called = true;
        result = apply(original, self, passed);
        returned = true;
        return result;
      };
      try {
        return around(call, args, self);
      } catch (error) {
        if (!called) return apply(original, self, args);
        if (returned) return result;
        throw error;
      }
    },
  });
}

/** @param {any} owner @param {string} name @param {(made: any) => void} onMade */
export function wrapConstructor(owner, name, onMade) {
  owner[name] = owner[name].prototype.constructor = new Proxy(owner[name], {
    construct(original, args, target) {
      const made = construct(original, args, target);
      ignoringErrors(() => onMade(made));
      return /** @type {object} */ (made);
    },
  });
}
