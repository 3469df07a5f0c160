import { z } from "zod";
import { MessageTooLongError } from "../../domain/templates/render-error.ts";

/** A message key that holds a template. */
export function template(description: string): z.ZodString {
  const hint = "write some text, in quotes if it starts with {{";
  return z.string(hint).min(1, hint).describe(description);
}

export function checkSize(size: number, limit: number, unit: string): void {
  if (size > limit) throw new MessageTooLongError(size, limit, unit);
}
