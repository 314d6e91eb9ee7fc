// The two tables that the sections fill: every tool's figure, and tabwire's against its targets.
import { atLeast, atMost } from '../../support/report.js';
import { tabwire } from '../tools/index.js';

/** @typedef {import('../tools/tool.js').Tool} Tool */

/**
 * Records one row of figures by tool name, and returns the means to judge it.
 * A target against several tools takes the best of them; it is left out where none drives this browser.
 * @param {import('../../support/suite.js').Bench} bench
 * @param {string} work
 * @param {Record<string, number>} figures
 */
export function record(bench, work, figures) {
  bench.row('Figures', { Work: work, ...figures });
  const ours = figures[tabwire.name];
  /** @param {Tool[]} tools @param {(theirs: number) => import('../../support/report.js').Row} judge @param {string} measure */
  function against(tools, judge, measure) {
    const [best] = tools.filter(({ name }) => name in figures).sort((a, b) => figures[a.name] - figures[b.name]);
    if (best) bench.row('Targets', { Work: work, Measure: `${measure} ${best.name}`, ...judge(figures[best.name]) });
  }
  return {
    /** @param {number} times @param {Tool[]} tools */
    faster: (times, ...tools) => against(tools, (theirs) => atLeast(theirs / ours, times, 'x'), 'faster than'),
    /** @param {number} times @param {Tool[]} tools */
    atMost: (times, ...tools) => against(tools, (theirs) => atMost(ours / theirs, times, 'x'), 'relative to'),
    /** @param {number} times @param {Tool} tool */
    atLeast: (times, tool) => against([tool], (theirs) => atLeast(ours / theirs, times, 'x'), 'relative to'),
  };
}
