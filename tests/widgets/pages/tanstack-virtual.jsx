import { useVirtualizer } from '@tanstack/react-virtual';
import { useRef } from 'react';
import { defineReactPage } from './harness-react.jsx';

/** Rows are keyed by their place in the window, so that scrolling relabels the same elements. */
function Rows({ values, set }) {
  const pane = useRef(null);
  const rows = useVirtualizer({ count: 1000, getScrollElement: () => pane.current, estimateSize: () => 30, overscan: 5 });
  const toggle = (row) => set('ticked')(values.ticked.includes(row) ? values.ticked.filter((each) => each !== row) : [...values.ticked, row]);
  return (
    <div ref={pane} id="pane" style={{ height: 150, overflow: 'auto' }}>
      <div style={{ height: rows.getTotalSize(), position: 'relative' }}>
        {rows.getVirtualItems().map(({ index, start }, place) => (
          <div key={place} style={{ position: 'absolute', height: 30, transform: `translateY(${start}px)` }}>
            <input type="checkbox" aria-label={`Tick ${index}`} checked={values.ticked.includes(index)} onChange={() => toggle(index)} />
            <button onClick={() => set('opened')([...values.opened, index])}>Row {index}</button>
          </div>
        ))}
      </div>
    </div>
  );
}

defineReactPage(Rows, { opened: [], ticked: [] });
