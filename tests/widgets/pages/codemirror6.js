import { javascript } from '@codemirror/lang-javascript';
import { EditorState } from '@codemirror/state';
import { basicSetup, EditorView } from 'codemirror';
import { countEnters, definePage, OLD_TEXT } from './harness.js';

definePage((container, refusing) => {
  const enters = countEnters(container);
  const extensions = [basicSetup, javascript(), EditorView.contentAttributes.of({ 'aria-label': 'Source' }), EditorState.changeFilter.of(() => !refusing)];
  const view = new EditorView({ doc: OLD_TEXT, extensions, parent: container });
  return { state: () => ({ text: view.state.doc.toString(), enters: enters() }), destroy: () => view.destroy() };
});
