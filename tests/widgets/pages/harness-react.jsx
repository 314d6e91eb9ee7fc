import { useState } from 'react';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { definePage } from './harness.js';

/** `Page` gets the `values`, and `set(name)`, which gives a change handler. A refusing page's handlers do nothing, and its commands are disabled. */
export function defineReactPage(Page, initial, describe = (values) => values) {
  definePage((container, refusing) => {
    let current;
    function Owner() {
      const [values, setValues] = useState(initial);
      current = values;
      return <Page refusing={refusing} values={values} set={(name) => (value) => refusing || setValues((old) => ({ ...old, [name]: value }))} />;
    }
    const root = createRoot(container);
    flushSync(() => root.render(<Owner />));
    return { state: () => describe(current), destroy: () => root.unmount() };
  });
}
