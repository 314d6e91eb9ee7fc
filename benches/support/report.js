// Collects rows and failures, and writes them as Markdown.

/** @typedef {Record<string, string | number>} Row */

/** A figure with about three significant digits. NaN stands for a measurement that failed. @param {string | number} value */
export function figure(value) {
  if (typeof value === 'string') return value;
  if (!Number.isFinite(value)) return 'failed';
  const size = Math.abs(value);
  const digits = size >= 100 || Number.isInteger(value) ? 0 : size >= 10 ? 1 : 2;
  return value.toLocaleString('en-US', { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

/** @param {number} value @param {string} unit */
const withUnit = (value, unit) => (Number.isFinite(value) ? figure(value) + unit : 'failed');

/** @param {number} value @param {boolean} met */
const verdict = (value, met) => (!Number.isFinite(value) ? 'failed' : met ? 'met' : '**missed**');

/** The cells that judge a figure against a ceiling. @param {number} value @param {number} limit @param {string} unit @returns {Row} */
export function atMost(value, limit, unit) {
  return { Result: withUnit(value, unit), Target: `≤ ${limit}${unit}`, Verdict: verdict(value, value <= limit) };
}

/** The cells that judge a figure against a floor. @param {number} value @param {number} limit @param {string} unit @returns {Row} */
export function atLeast(value, limit, unit) {
  return { Result: withUnit(value, unit), Target: `≥ ${limit}${unit}`, Verdict: verdict(value, value >= limit) };
}

/** @param {Row[]} rows */
function markdownTable(rows) {
  const columns = [...new Set(rows.flatMap((row) => Object.keys(row)))];
  /** @param {string[]} cells */
  const line = (cells) => `| ${cells.join(' | ')} |`;
  const body = rows.map((row) => line(columns.map((column) => figure(row[column] ?? ''))));
  return [line(columns), line(columns.map(() => '---')), ...body].join('\n');
}

export class Report {
  /** @type {Map<string, Row[]>} */
  #tables = new Map();
  /** @type {string[]} */
  failures = [];

  /** Adds a row, and echoes it on stderr as progress. @param {string} table @param {Row} row */
  add(table, row) {
    this.#tables.set(table, [...(this.#tables.get(table) ?? []), row]);
    console.error(
      `  ${Object.entries(row)
        .map(([column, value]) => `${column}: ${figure(value)}`)
        .join(', ')}`,
    );
  }

  /** @param {string} where @param {unknown} error */
  fail(where, error) {
    const message = error instanceof Error ? error.message : String(error);
    this.failures.push(`${where}: ${message.replace(/\s+/g, ' ').slice(0, 400)}`);
    console.error(`  FAILED ${this.failures.at(-1)}`);
  }

  markdown() {
    const parts = [...this.#tables].map(([title, rows]) => `### ${title}\n\n${markdownTable(rows)}`);
    if (this.failures.length > 0) parts.push(`### Failures\n\n${this.failures.map((line) => `- ${line}`).join('\n')}`);
    return parts.join('\n\n');
  }
}
