import { ADDRESS_FIELDS } from "./member.ts";

const BUILT_IN = new Map(["member_id", ...ADDRESS_FIELDS].map((field) => [bareName(field), field]));

/** A name without case, width, spaces or punctuation, for telling whether two mean the same. */
export function bareName(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s\p{Cf}_.:*-]/gu, "");
}

/** What a header or key is called in a member: `First Name` is `first_name`, `E-Mail` is `email`. */
export function fieldName(header: string): string {
  return (
    BUILT_IN.get(bareName(header)) ??
    header
      .normalize("NFKC")
      .toLowerCase()
      .replace(/[\0\p{Cf}\p{Cs}]/gu, "")
      .trim()
      .replace(/[\s-]+/g, "_")
  );
}

/** `fieldName`, after the project's own map of headers. */
export function fieldNamer(columns: Record<string, string> = {}): (header: string) => string {
  const mapped = new Map(Object.entries(columns).map(([from, to]) => [bareName(from), fieldName(to)]));
  return (header) => mapped.get(bareName(header)) ?? fieldName(header);
}
