import CodeMirror from 'codemirror5';
import 'codemirror5/addon/edit/closebrackets.js';
import 'codemirror5/lib/codemirror.css';
import 'codemirror5/mode/javascript/javascript.js';
import { countEnters, definePage, OLD_TEXT } from './harness.js';

definePage((container, refusing) => {
  const enters = countEnters(container);
  const editor = CodeMirror(container, { value: OLD_TEXT, mode: 'javascript', lineNumbers: true, autoCloseBrackets: true, screenReaderLabel: 'Source' });
  if (refusing) editor.on('beforeChange', (_, change) => change.cancel());
  return { state: () => ({ text: editor.getValue(), enters: enters() }) };
});
