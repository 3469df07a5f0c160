import type { ReadOptions } from "../domain/members/options.ts";
import { dateFieldsWith } from "../domain/members/options.ts";
import type { Config } from "./context.ts";

export function readOptions(
  { audiences, timezone }: Config,
  { encoding }: { encoding?: string | undefined },
  dateField?: string,
): ReadOptions {
  const dateFields = dateFieldsWith(audiences, dateField);
  return { ...audiences, dateFields, encoding: encoding ?? audiences.encoding, timezone };
}
