// Numbered boxes over the controls, drawn for the length of one screenshot.

import { faceOf } from './controls.js';
import { overlaps, placedBox } from './geometry.js';
import { indices } from './registry.js';
import { boxOf, viewportArea } from './visibility.js';

const HIGHLIGHT_COLOURS = ['#e6194b', '#0a7d2c', '#2a4fd6', '#c75b00', '#911eb4', '#007c80'];

/** @type {HTMLCanvasElement | undefined} */
let highlightLayer;

/**
 * @param {Element[]} controls
 * @param {Placement} placement
 */
export function boxesInView(controls, placement) {
  const view = viewportArea();
  return controls.flatMap((element) => {
    const box = boxOf(faceOf(element));
    return overlaps(box, view) ? { index: indices.numberOf(element), ...placedBox(box, placement) } : [];
  });
}

/**
 * Replaces the boxes that are drawn. One canvas in the top layer shows above dialogs, and needs no style sheet.
 * @param {(Box & {index: number})[]} boxes
 */
export function drawHighlights(boxes) {
  highlightLayer?.remove();
  highlightLayer = undefined;
  if (boxes.length === 0) return;
  const canvas = /** @type {HTMLCanvasElement} */ (document.createElementNS('http://www.w3.org/1999/xhtml', 'canvas'));
  [canvas.width, canvas.height] = [innerWidth * devicePixelRatio, innerHeight * devicePixelRatio];
  canvas.popover = 'manual';
  canvas.style.cssText = `all:initial;position:fixed;left:0;top:0;width:${innerWidth}px;height:${innerHeight}px;pointer-events:none`;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = 'bold 11px sans-serif';
  pen.lineWidth = 2;
  for (const { index, x, y, width, height } of boxes) {
    pen.strokeStyle = pen.fillStyle = HIGHLIGHT_COLOURS[index % HIGHLIGHT_COLOURS.length];
    pen.strokeRect(x, y, width, height);
    const [left, top] = [Math.max(0, x - 1), Math.max(0, height < 28 ? y - 13 : y)];
    pen.fillRect(left, top, pen.measureText(String(index)).width + 6, 13);
    pen.fillStyle = '#fff';
    pen.fillText(String(index), left + 3, top + 10.5);
  }
  document.documentElement.append(canvas);
  canvas.showPopover();
  highlightLayer = canvas;
}
