import { readFileSync } from "node:fs";
import ts from "typescript";
import { keysOf, unique } from "./facts.js";

// What a built package says that it offers.

/** Every command's arguments and flags, from its help. `names` spares the search for commands. */
export async function commandsOf(built, names) {
  const commands = {};
  const waiting = [...(names ?? ["ichido"])];
  for (const name of waiting) {
    const { stdout: help } = await built.run([...name.split(" ").slice(1), "--help"]);
    // An unknown command gets its parent's help.
    const usage = new RegExp(`^Usage: ${name}((?: [<[].*)?)$`, "m").exec(help)?.[1];
    if (usage === undefined) continue;
    const required = (usage.match(/<.*?>/g) ?? []).length;
    const optional = (usage.match(/\[(?!options|command).*?\]/g) ?? []).length;
    const counts = Array.from({ length: optional + 1 }, (_, more) => `takes arguments: ${required + more}`);
    const flags = [...help.matchAll(/^ {2}(?:(-\w), )?(--[\w-]+)( [<[].*?[>\]])?/gm)].flatMap(
      ([, short, long, value]) => {
        const takes = value === undefined ? "" : value.includes("...") ? " <values...>" : " <value>";
        return [short ?? [], long].flat().map((flag) => flag + takes);
      },
    );
    commands[name] = [...counts, ...flags];
    const children = [...help.matchAll(/^ {2}(?!help )([a-z][\w-]*)/gm)].map(
      ([, child]) => `${name} ${child}`,
    );
    if (!names && usage.includes("[command]")) waiting.push(...children);
  }
  return commands;
}

export function configKeysOf(built) {
  const schema = JSON.parse(readFileSync(built.pathOf("./schema.json"), "utf8"));
  return { "ichido.yaml": keysOf(schema, schema) };
}

/** The parameters and body fields of each route in an OpenAPI document. */
export function parametersOf(openApi) {
  const routes = Object.entries(openApi.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { parameters = [], requestBody }]) => [
      `${method.toUpperCase()} ${path.replace(/\{\w+\}/g, "{}")}`,
      unique([
        ...parameters
          .filter((parameter) => parameter.in !== "path")
          .flatMap(({ name, schema }) => [`?${name}`, ...keysOf(schema, openApi, `?${name}`)]),
        ...Object.values(requestBody?.content ?? {}).flatMap(({ schema }) => keysOf(schema, openApi, "body")),
      ]),
    ]),
  );
  return Object.fromEntries(routes);
}

const ENTRIES = { ichido: ".", "ichido/testing": "./testing" };

/** Each exported name with its fields, and each method of the library with its options. */
export async function exportsOf(built) {
  const declarationsOf = (entry) => built.pathOf(entry).replace(/\.js$/, ".d.ts");
  const options = { module: ts.ModuleKind.NodeNext, strict: true, lib: ["lib.es2023.d.ts"], types: [] };
  const program = ts.createProgram(Object.values(ENTRIES).map(declarationsOf), options);
  const checker = program.getTypeChecker();

  const alternatives = (type) => (type.isUnion() ? type.types : [type]);
  const ownFields = (type) =>
    type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection) && !checker.isArrayType(type)
      ? type
          .getProperties()
          .filter(
            ({ declarations }) => !declarations?.[0]?.getSourceFile().fileName.includes("/typescript/lib/"),
          )
      : [];
  const fieldsOf = (type) =>
    alternatives(type).flatMap((each) =>
      each.isStringLiteral() ? `"${each.value}"` : ownFields(each).map(({ name }) => `.${name}`),
    );
  function optionsOf(symbol) {
    const [signature] = checker.getTypeOfSymbol(symbol).getCallSignatures();
    if (!signature) return [];
    const fields = alternatives(signature.getTypeParameterAtPosition(0)).flatMap(ownFields);
    const optional = fields.filter(({ flags }) => flags & ts.SymbolFlags.Optional);
    return [
      ...fields.map(({ name }) => `takes ${name}`),
      ...optional.map(({ name }) => `can do without ${name}`),
    ];
  }

  const exported = {};
  for (const [specifier, entry] of Object.entries(ENTRIES)) {
    const values = await built.load(entry);
    const module = checker.getSymbolAtLocation(program.getSourceFile(declarationsOf(entry)));
    for (const alias of checker.getExportsOfModule(module)) {
      const { name, flags } = alias;
      const symbol = flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(alias) : alias;
      const type = checker.getDeclaredTypeOfSymbol(symbol);
      exported[`${name} from ${specifier}`] = unique([
        ...(name in values ? [`is a ${typeof values[name]}`, ...optionsOf(symbol)] : []),
        ...(symbol.flags & ts.SymbolFlags.Type ? ["is a type", ...fieldsOf(type)] : []),
      ]);
      if (name !== "Ichido") continue;
      for (const method of type.getProperties())
        exported[`ichido.${method.name}()`] = unique(optionsOf(method));
    }
  }
  return exported;
}
