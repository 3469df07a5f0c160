// A part of the surface is `{ subject: [fact, ...] }`. A later release may add subjects and facts, and lose none.

/** What `released` has and `today` lacks. */
export function lost(released, today) {
  return Object.entries(released).flatMap(([subject, facts]) =>
    subject in today
      ? facts.filter((fact) => !today[subject].includes(fact)).map((fact) => `${subject}: ${fact}`)
      : [subject],
  );
}

export const unique = (facts) => [...new Set(facts)];

/** The paths and types in a JSON value, such as ".runs[].id is string". */
export function shapeOf(value, path = "") {
  if (Array.isArray(value))
    return unique(value.flatMap((item) => shapeOf(item, `${path}[]`)).concat(`${path}[]`));
  if (value === null || value === undefined) return [`${path} is empty`];
  if (typeof value !== "object") return [`${path} is ${typeof value}`];
  return Object.entries(value).flatMap(([key, item]) => shapeOf(item, `${path}.${key}`));
}

/** The keys and the fixed values that a JSON Schema allows, such as ".once" and ".once = year". */
export function keysOf(schema, root, path = "", followed = []) {
  if (typeof schema !== "object") return [];
  const { $ref, properties = {}, additionalProperties, items, anyOf = [], oneOf = [], allOf = [] } = schema;
  if (followed.includes($ref)) return [];
  if ($ref) {
    const target = $ref
      .split("/")
      .slice(1)
      .reduce((node, key) => node[key], root);
    return keysOf(target, root, path, [...followed, $ref]);
  }
  // Each type of channel has keys of its own.
  const here = properties.type?.const ? `${path}(${properties.type.const})` : path;
  const under = (child, childPath) => keysOf(child, root, childPath, followed);
  return unique([
    ...[schema.enum ?? [], schema.const ?? []].flat().map((value) => `${path} = ${value}`),
    ...Object.entries(properties).flatMap(([key, child]) => [
      `${here}.${key}`,
      ...under(child, `${here}.${key}`),
    ]),
    ...under(additionalProperties, `${here}.*`),
    ...under(items, `${here}[]`),
    ...[...anyOf, ...oneOf, ...allOf].flatMap((child) => under(child, here)),
  ]);
}
