import { centreOf, grown, hasSize, intersection, isTiny, overlaps, placedBox, surrounds } from '../../src/page/js/dom/geometry.js';
import { table } from './table.js';

const area = (left, top, right, bottom) => ({ left, top, right, bottom });
const square = area(0, 0, 10, 10);
const everywhere = area(-Infinity, -Infinity, Infinity, Infinity);

table(intersection, [
  [square, area(5, -5, 20, 8), area(5, 0, 10, 8)],
  [square, everywhere, square],
]);

table(grown, [
  [square, -2, area(2, 2, 8, 8)],
  [square, Infinity, everywhere],
]);

table(hasSize, [
  [square, true],
  [area(0, 0, 10, 0), false],
  [intersection(square, area(20, 20, 30, 30)), false],
]);

table(overlaps, [
  [square, area(9, 9, 20, 20), true],
  [square, area(10, 0, 20, 10), false],
]);

table(surrounds, [
  [square, square, true],
  [square, area(1, 1, 11, 9), false],
]);

table(isTiny, [
  [area(0, 0, 100, 1), true],
  [area(0, 0, 2, 2), false],
]);

table(centreOf, [[area(-4, 0, 10, 5), { x: 3, y: 2.5 }]]);

table(placedBox, [[{ x: 10, y: 10, width: 4, height: 4 }, { x: 100, y: 50, scaleX: 0.5, scaleY: 2 }, { x: 105, y: 70, width: 2, height: 8 }]]);
