// After a click it debounces, fetches, renders a slow list in a transition, and fades from red to green.
import { startTransition, useEffect, useState } from 'react';
import { createRoot } from 'react-dom/client';

function Row({ text }) {
  for (const end = performance.now() + 1; performance.now() < end; );
  return <li>{text}</li>;
}

function App() {
  const [clicks, setClicks] = useState(0);
  const [rows, setRows] = useState([]);
  useEffect(() => {
    if (clicks === 0) return undefined;
    const timer = setTimeout(async () => {
      const text = await (await fetch('/ok?delay=100')).text();
      startTransition(() => setRows(Array.from({ length: 100 }, (_, row) => `${text} ${row}`)));
    }, 150);
    return () => clearTimeout(timer);
  }, [clicks]);
  const finish = () => {
    window.finishedAt = Date.now();
    document.title = `done ${clicks}`;
  };
  const style = { position: 'fixed', inset: 0, width: '100%', border: 0, transition: 'background 200ms', background: rows.length ? 'green' : 'red' };
  return (
    <>
      <ul>{rows.map((text) => <Row key={text} text={text} />)}</ul>
      <button aria-label="Go" style={style} onClick={() => setClicks(clicks + 1)} onTransitionEnd={finish} />
    </>
  );
}

createRoot(document.getElementById('root')).render(<App />);
