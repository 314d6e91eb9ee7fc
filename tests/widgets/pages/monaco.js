import { editor as monaco } from 'monaco-editor/editor.js';
import 'monaco-editor/features/register.all.js';
import 'monaco-editor/languages/definitions/javascript/register.js';
import { countEnters, definePage, OLD_TEXT } from './harness.js';

// The worker only suggests words and finds links, so one that never answers will do.
window.MonacoEnvironment = { getWorker: () => new Worker(URL.createObjectURL(new Blob([], { type: 'text/javascript' }))) };

definePage((container, refusing) => {
  const enters = countEnters(container);
  container.style.height = '300px';
  const editor = monaco.create(container, { value: OLD_TEXT, language: 'javascript', ariaLabel: 'Source' });
  if (refusing) editor.onDidChangeModelContent(() => queueMicrotask(() => editor.getValue() === OLD_TEXT || editor.setValue(OLD_TEXT)));
  return { state: () => ({ text: editor.getValue(), enters: enters() }), destroy: () => editor.dispose() };
});
