// Rewrites page code so that a page cannot take a member from under it: `form.matches(css)` becomes
// `unshadowed(form).matches(css)`, and `list.map(f)` becomes `unpatched(list, 'map').map(f)`. Both functions are in
// src/page/js/shared/members.js.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { parse } from 'acorn';
import { ancestor } from 'acorn-walk';
import MagicString from 'magic-string';

const compiler = createRequire(import.meta.url).resolve(`@typescript/typescript-${process.platform}-${process.arch}/package.json`);
const DOM_TYPES = readFileSync(join(dirname(compiler), 'lib/lib.dom.d.ts'), 'utf8');

/** @param {string} type @returns {string[]} the names of a DOM interface's members, inherited ones too */
function membersOf(type) {
  const [, parents = '', body = ''] = new RegExp(`^interface ${type}(?: extends (.*))? \\{\\r?$([^]*?)^\\}`, 'm').exec(DOM_TYPES) ?? [];
  const own = [...body.matchAll(/^ {4}(?:readonly |get )?(\w+)[?:(<]/gm)].map((match) => match[1]);
  return [...own, ...(parents ? parents.split(', ').flatMap(membersOf) : [])];
}

const SHADOWABLE = new Set(['Document', 'HTMLFormElement'].flatMap(membersOf));
// Every list has one, and no form's is read.
SHADOWABLE.delete('length');
const PATCHABLE = new Set([Array, Function, Promise, RegExp, String].flatMap(({ prototype }) => Object.getOwnPropertyNames(prototype)));

/**
 * @param {string} code A module without optional chains, which a call around their start would cut in two.
 * @returns {string}
 */
export function harden(code) {
  const rewritten = new MagicString(code);
  /** @type {(node: import('acorn').Node, before: string, after: string) => unknown} Inner nodes come first. */
  const wrap = ({ start, end }, before, after) => rewritten.prependRight(start, `${before}((`).appendLeft(end, `)${after})`);
  ancestor(parse(code, { ecmaVersion: 'latest', sourceType: 'module' }), {
    MemberExpression(member, _, path) {
      const { object, property, computed } = member;
      const parent = /** @type {any} */ (path.at(-2));
      const isWritten = (parent.type === 'AssignmentExpression' && parent.left === member) || parent.type === 'UpdateExpression' || parent.type === 'ArrayPattern' || parent.operator === 'delete';
      if (computed || isWritten || property.type !== 'Identifier' || object.type === 'Super') return;
      if (parent.callee === member && PATCHABLE.has(property.name)) wrap(object, 'unpatched', `, '${property.name}'`);
      else if (SHADOWABLE.has(property.name)) wrap(object, 'unshadowed', '');
    },
    VariableDeclarator({ id, init }) {
      if (!init || id.type !== 'ObjectPattern') return;
      const names = id.properties.map((part) => (part.type === 'Property' && part.key.type === 'Identifier' ? part.key.name : ''));
      if (names.some((name) => SHADOWABLE.has(name))) wrap(init, 'unshadowed', '');
    },
  });
  return rewritten.toString();
}
