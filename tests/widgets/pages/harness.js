// What every page offers the tests: `draw(refusing)` starts it afresh, and `state()` reads its components.

/** `create(container, refusing)` draws the components, and gives their `state` and `destroy` functions. */
export function definePage(create) {
  let drawn;
  window.draw = async (refusing) => {
    drawn?.destroy?.();
    const container = document.createElement('div');
    document.getElementById('root').replaceChildren(container);
    scrollTo(0, 0);
    drawn = create(container, refusing);
    await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  };
  window.state = () => drawn.state();
}

/** What an editor holds at first. */
export const OLD_TEXT = 'if (old) {\n  remove(me);\n}';

/** Counts the presses of Enter, which in a notebook or a chat would run or send the text. */
export function countEnters(container) {
  let count = 0;
  container.addEventListener('keydown', (event) => (count += event.key === 'Enter'), true);
  return () => count;
}
