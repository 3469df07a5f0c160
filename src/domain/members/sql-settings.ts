import { z } from "zod";
import { postgresUrl } from "../../support/schema.ts";

export const shopUrl = postgresUrl.describe("The shop's PostgreSQL. Ichido only reads from it.");

const QUERY_HINT = "write one select statement";
export const selectStatement = z.string(QUERY_HINT).trim().min(1, QUERY_HINT);

export interface SqlSource {
  database: string;
  query: string;
  timeout: number;
}

export const usesParameter = (query: string, number: 1 | 2): boolean =>
  new RegExp(`\\$${number}(?!\\d)`).test(query);
