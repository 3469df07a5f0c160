import { z } from "zod";
import { selectStatement, shopUrl, usesParameter } from "../../../domain/members/sql-settings.ts";
import { duration } from "../../../support/units.ts";

export const memberLookupSettings = z
  .strictObject({
    database: shopUrl,
    query: selectStatement
      .refine(
        (query) => usesParameter(query, 1),
        "pick the members by a list of ids, as in: where id = any($1)",
      )
      .describe("Returns member_id and any other fields for the list of ids in $1."),
    timeout: duration.prefault("5s").describe("The longest wait for a connection or an answer."),
  })
  .describe("Fills in what an event leaves out.");

export type MemberLookupSettings = z.output<typeof memberLookupSettings>;
