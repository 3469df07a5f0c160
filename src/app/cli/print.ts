import type { ProjectOptions } from "./define.ts";

/** Results go to standard output, as JSON or for a person. Progress and warnings go to standard error. */
export function print<Value>(
  { json }: ProjectOptions,
  value: Value,
  describe: (value: Value) => string[],
): void {
  console.log(json ? JSON.stringify(value, null, 2) : describe(value).join("\n"));
}

export const count = (value: number): string => value.toLocaleString("en");

export const plural = (value: number, one: string, many = `${one}s`): string =>
  `${count(value)} ${value === 1 ? one : many}`;

/** Lines of labels and values, with the values in one column. */
export function table(rows: readonly (readonly [string, string])[]): string[] {
  const width = Math.max(...rows.map(([label]) => label.length));
  return rows.map(([label, value]) => `  ${label.padEnd(width)}  ${value}`);
}
