// Whether a field holds the text that was entered. A mask may add its fixed characters and change letter case; it may
// not drop a character, nor make another number of the text.

const SEPARATORS = /^[\s\-./(),:]*$/;

/** The letters and digits, and what stands before, between and after them. @param {string} text */
function split(text) {
  const pieces = text.toLowerCase().split(/([^\s\p{P}\p{Sm}\p{Sc}°])/u);
  return { signs: pieces.filter((_, i) => i % 2 === 1), gaps: pieces.filter((_, i) => i % 2 === 0) };
}

/** @type {(outer: string, inner: string) => boolean} */
function holdsInOrder(outer, inner) {
  let at = 0;
  return [...inner].every((character) => (at = outer.indexOf(character, at) + 1) > 0);
}

/** @param {string} value @param {string} text */
function fitsMask(value, text) {
  const [got, wanted] = [split(value), split(text)];
  if (wanted.signs.length === 0 || got.signs.join('') !== wanted.signs.join('')) return false;
  const last = wanted.gaps.length - 1;
  return wanted.gaps.every((gap, i) => {
    const shown = got.gaps[i];
    if (holdsInOrder(shown, gap)) return true;
    // A mask has its own way to set groups of digits apart.
    if (i === 0 || i === last) return /^[()]$/.test(gap) && got.gaps.some(Boolean);
    const bare = gap.replace(/[()]/g, '');
    const isDropped = shown === '' || (shown !== bare && holdsInOrder(bare, shown));
    return !isDropped && /\d/.test(wanted.signs[i - 1] + wanted.signs[i]) && SEPARATORS.test(gap) && SEPARATORS.test(shown);
  });
}

/**
 * Each number that a formatted amount can be read as, in either convention.
 * @param {string} value
 * @returns {string[] | null} Null if it is no amount.
 */
function readings(value) {
  const amount = /^([-−]?)[^\d\-−.,(]*([-−]?)(\d[\d.,'’\s]*?|[.,]\d+)[^\d.,\-−_]*$/.exec(value);
  if (!amount) return null;
  const found = [['.', ','], [',', '.']].flatMap(([point, group]) => {
    const parts = new RegExp(`^(\\d*|[1-9]\\d{0,2}(?:[${group}'’\\s]\\d{2,3})*[${group}'’\\s]\\d{3})(?:[${point}](\\d+))?$`).exec(amount[3]);
    // Three digits after a comma are thousands.
    if (!parts || (point === ',' && parts[2]?.length === 3 && /^[1-9]\d{0,2}$/.test(parts[1]))) return [];
    return `${amount[1] || amount[2] ? '-' : ''}${parts[1].replace(/\D/g, '')}.${parts[2] ?? ''}`;
  });
  return found.length > 0 ? found : null;
}

/** @param {string} value @param {string} text @param {boolean} numeric */
function isSameAmount(value, text, numeric) {
  const wanted = text.includes('.') ? text : `${text}.`;
  const plain = (/** @type {string} */ number) => number.replace(/0*$/, '').replace(/^(-?)0*/, '$1');
  const isSame = (/** @type {string} */ number) => (numeric ? plain(number) === plain(wanted) : number.startsWith(wanted) && /^0*$/.test(number.slice(wanted.length)));
  // A unit stands apart from its number.
  return !/\p{L}\d|\d\p{L}/u.test(value) && (readings(value)?.some(isSame) ?? false);
}

/**
 * @param {string} value What the field holds.
 * @param {string} text
 * @param {boolean} [numeric] The field holds a number, so zeros that say nothing may come and go.
 */
export function holdsText(value, text, numeric = false) {
  if (value === text) return true;
  if (text.includes('\n') || value.includes('\n')) return false;
  // A mask may set a country code, or a prefix such as "INV-", before digits.
  const rest = /^(?:\+\d{1,3}[\s(-]|\p{L}+[\s\p{P}])(.*)$/u.exec(value)?.[1];
  if (rest && !/\p{L}/u.test(text) && holdsText(rest, text, numeric)) return true;
  if (text === '') return split(value).signs.length === 0;
  if (/^-?\d*\.?\d+$/.test(text) && readings(value)) return isSameAmount(value, text, numeric);
  return value.toLowerCase() === text.toLowerCase() || fitsMask(value, text);
}
