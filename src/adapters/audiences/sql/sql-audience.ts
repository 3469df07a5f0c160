import type { Audience, AudienceRow } from "../../../domain/members/audience.ts";
import { rowCleaners } from "../../../domain/members/clean.ts";
import { fieldNamer } from "../../../domain/members/field-names.ts";
import { unreadable } from "../../../domain/members/invalid-value.ts";
import { BATCH_ROWS } from "../../../domain/members/limits.ts";
import type { ReadOptions } from "../../../domain/members/options.ts";
import type { SqlSource } from "../../../domain/members/sql-settings.ts";
import { SqlError } from "../../postgres/errors.ts";
import { columnProblem, type QueryResult, rowsOf, ShopDatabase } from "./shop-database.ts";

export interface SqlRequest {
  name: string;
  period: string;
  /** Such as 2026-10-31. */
  dueDate: string | null;
  signal?: AbortSignal | undefined;
}

/** This is longer than the time that a launch may wait for the ledger between two batches. */
const IDLE_MS = 6 * 60_000;

/** The rows of a query, all as of one moment. The query runs when the batches are read. */
export function openSqlAudience(source: SqlSource, request: SqlRequest, options: ReadOptions): Audience {
  const { name } = request;
  let fields: string[] | undefined;
  return {
    name,
    get columns() {
      return fields;
    },
    async *batches() {
      const nameOf = fieldNamer(options.columns);
      const cleanerFor = rowCleaners(options);
      let line = 0;
      for await (const { columns, rows } of pagesOf(source, request, options.timezone)) {
        const named = columns.map(nameOf);
        const problem = columnProblem(named);
        if (problem) throw unreadable(name, undefined, problem);
        fields = named;
        const clean = cleanerFor(named);
        yield rows.map((row): AudienceRow => {
          const values = columns.map((column) => row[column]);
          const cleaned = clean(values);
          line++;
          if ("member" in cleaned) return { line, member: cleaned.member };
          const entries = named.map((field, index) => [field, values[index]]);
          return { line, problem: cleaned.problem, fields: Object.fromEntries(entries) };
        });
      }
    },
  };
}

async function* pagesOf(
  { database: url, query, timeout }: SqlSource,
  { name, period, dueDate, signal }: SqlRequest,
  timezone: string,
): AsyncGenerator<QueryResult> {
  const database = new ShopDatabase(url, timezone, { timeoutMs: timeout, idleMs: IDLE_MS });
  const interrupt = (): void => void database.close();
  signal?.addEventListener("abort", interrupt);
  try {
    const transaction = await database.begin();
    try {
      // Cursors are planned for their first rows by default, and we want them all.
      await transaction.query("set local cursor_tuple_fraction = 1");
      // Naming both parameters gives them types, and lets the query leave either out.
      await transaction.query(
        `declare audience no scroll cursor for
         with ichido_parameters as (select $1::text, $2::date) ${rowsOf(query)}`,
        [period, dueDate],
      );
      let page: QueryResult;
      do {
        page = await transaction.query(`fetch ${BATCH_ROWS} from audience`);
        yield page;
      } while (page.rows.length === BATCH_ROWS);
    } finally {
      await transaction.end();
    }
  } catch (error) {
    signal?.throwIfAborted();
    throw error instanceof SqlError ? unreadable(name, undefined, error.message) : error;
  } finally {
    signal?.removeEventListener("abort", interrupt);
    await database.close();
  }
}
