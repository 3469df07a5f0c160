import { hash } from "node:crypto";
import type { Member } from "./member.ts";

/**
 * The key under which a stored member notes the fields that were dropped from it. Without the note, a message that
 * later reads such a field would take it for empty. It holds a short hash of each name, as a name may be personal too.
 */
const NOTE = "~dropped";
const TAG_LENGTH = 5;
const REMEMBERED_TAGS = 4096;

const tags = new Map<string, string>();

function tagOf(field: string): string {
  let tag = tags.get(field);
  if (tag === undefined) {
    if (tags.size >= REMEMBERED_TAGS) tags.clear();
    tag = hash("sha256", field, "base64url").slice(0, TAG_LENGTH);
    tags.set(field, tag);
  }
  return tag;
}

const noteOf = (member: Member): string => String(member[NOTE] ?? "");

function tagsIn(note: string): string[] {
  return Array.from({ length: note.length / TAG_LENGTH }, (_, n) =>
    note.slice(n * TAG_LENGTH, (n + 1) * TAG_LENGTH),
  );
}

/** The member with only these fields and its id. It is the same object if there is nothing to drop. */
export function keepOnly(
  member: Member,
  kept: ReadonlySet<string>,
  onDrop?: (field: string) => void,
): Member {
  let note = "";
  for (const field in member) {
    if (kept.has(field) || field === "member_id" || field === NOTE) continue;
    note += tagOf(field);
    onDrop?.(field);
  }
  if (note === "") return member;
  const stored: Record<string, unknown> = {};
  for (const field in member) if (kept.has(field) || field === "member_id") stored[field] = member[field];
  stored[NOTE] = noteOf(member) + note;
  return stored as Member;
}

/** Those of the fields that the member once had a value for, and that were dropped. */
export function droppedAmong(member: Member, fields: readonly string[]): string[] {
  if (member[NOTE] === undefined) return [];
  const dropped = tagsIn(noteOf(member));
  return fields.filter((field) => member[field] === undefined && dropped.includes(tagOf(field)));
}

/** The member with these fields as `source` has them. One that is empty there no longer counts as dropped. */
export function withRestored(member: Member, fields: readonly string[], source: Member): Member {
  const { [NOTE]: _, ...restored } = member;
  for (const field of fields) if (source[field] !== undefined) restored[field] = source[field];
  const known = fields.map(tagOf);
  const left = tagsIn(noteOf(member)).filter((tag) => !known.includes(tag));
  return left.length > 0 ? { ...restored, [NOTE]: left.join("") } : restored;
}

export const fieldsOf = (member: Member): string[] => Object.keys(member).filter((field) => field !== NOTE);

/** The member with the fields of a newer, whole version. Only what was dropped from that one still counts as dropped. */
export function updatedWith(member: Member, newer: Member): Member {
  const { [NOTE]: _, ...stored } = member;
  return { ...stored, ...newer };
}
