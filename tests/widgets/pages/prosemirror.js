import { exampleSetup } from 'prosemirror-example-setup';
import { schema } from 'prosemirror-schema-basic';
import { EditorState, Plugin } from 'prosemirror-state';
import { EditorView } from 'prosemirror-view';
import 'prosemirror-view/style/prosemirror.css';
import { countEnters, definePage, OLD_TEXT } from './harness.js';

definePage((container, refusing) => {
  const enters = countEnters(container);
  const doc = schema.node('doc', null, OLD_TEXT.split('\n').map((line) => schema.node('paragraph', null, schema.text(line))));
  const plugins = [...exampleSetup({ schema, menuBar: false }), new Plugin({ filterTransaction: (change) => !(refusing && change.docChanged) })];
  const view = new EditorView(container, { state: EditorState.create({ doc, plugins }), attributes: { role: 'textbox', 'aria-label': 'Source' } });
  const text = () => view.state.doc.textBetween(0, view.state.doc.content.size, '\n', '\n');
  return { state: () => ({ text: text(), enters: enters() }), destroy: () => view.destroy() };
});
