// Reads a command's JSON Schema into the few facts that the command box shows.

/** @typedef {{name: string, type: string, required: boolean, description: string}} Parameter */

/** @param {Schema} schema @returns {Schema[]} */
function alternatives(schema) {
  return (schema.anyOf ?? schema.oneOf)?.flatMap(alternatives) ?? [schema];
}

/** @param {Schema} root @returns {Parameter[]} the required ones first */
export function parametersOf(root) {
  const parameters = Object.entries(root.properties ?? {}).map(([name, schema]) => {
    const options = alternatives(schema);
    const values = options.flatMap((option) => option.enum ?? option.const ?? []).filter((value) => value !== null);
    const types = [...new Set(options.flatMap((option) => option.type ?? []))].filter((type) => type !== 'null');
    return {
      name,
      type: (values.length > 0 ? values : types).join(' | ') || 'any',
      required: root.required?.includes(name) ?? false,
      description: schema.description ?? '',
    };
  });
  return parameters.sort((first, second) => Number(second.required) - Number(first.required));
}
