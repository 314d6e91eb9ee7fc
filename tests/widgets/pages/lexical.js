import { createEmptyHistoryState, registerHistory } from '@lexical/history';
import { HeadingNode, QuoteNode, registerRichText } from '@lexical/rich-text';
import { $createParagraphNode, $createTextNode, $getRoot, createEditor, RootNode } from 'lexical';
import { countEnters, definePage, OLD_TEXT } from './harness.js';

const $text = () => $getRoot().getChildren().map((block) => block.getTextContent()).join('\n');
const $reset = () => $getRoot().clear().append(...OLD_TEXT.split('\n').map((line) => $createParagraphNode().append($createTextNode(line)))).selectEnd();

definePage((container, refusing) => {
  const enters = countEnters(container);
  container.innerHTML = '<div contenteditable role=textbox aria-label=Source></div>';
  const editor = createEditor({ nodes: [HeadingNode, QuoteNode], onError: reportError });
  editor.setRootElement(container.firstChild);
  registerRichText(editor);
  registerHistory(editor, createEmptyHistoryState(), 300);
  editor.update($reset, { discrete: true });
  if (refusing) editor.registerNodeTransform(RootNode, () => $text() === OLD_TEXT || $reset());
  return { state: () => ({ text: editor.read($text), enters: enters() }), destroy: () => editor.setRootElement(null) };
});
