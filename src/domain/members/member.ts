export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

/** The fields that hold a member's addresses. */
export const ADDRESS_FIELDS = ["email", "phone", "push_token", "line_user_id"] as const;
export type AddressField = (typeof ADDRESS_FIELDS)[number];

/**
 * One cleaned audience row or event. An empty or null value is left out, so that a template which
 * uses it fails instead of printing a blank.
 */
export type Member = {
  /** Exactly as written, with no control characters: `00123` is not `123`. */
  member_id: string;
} & { [Field in AddressField]?: string } & { [field: string]: Json | undefined };

/**
 * Members as the ledger holds them, as JSON. A page waits for the ledger in this form, since thousands
 * of waiting objects cost more to garbage-collect than to parse.
 */
export interface MemberTexts {
  ids: readonly string[];
  texts: readonly string[];
}

export const parseMembers = ({ texts }: MemberTexts): Member[] => texts.map((text) => JSON.parse(text));

export function textsOf(members: readonly Member[]): MemberTexts {
  return {
    ids: members.map((member) => member.member_id),
    texts: members.map((member) => JSON.stringify(member)),
  };
}

export const addressesOf = (member: Member): string[] =>
  ADDRESS_FIELDS.flatMap((field) => member[field] ?? []);
