import type { Json } from "../members/member.ts";

/** Where rendered text goes, which decides how members' values are escaped in it. */
export type Destination = "text" | "html" | "header" | "slack";

/** Parsing and rendering both throw a RenderError. */
export interface Templates {
  text(source: string, destination?: Destination): (variables: object) => string;
  /** Renders every string inside `shape`. One that is a lone `{{ output }}` keeps its value's type, unless `asText`. */
  json(shape: Json, options?: { asText?: boolean }): (variables: object) => Json;
}
