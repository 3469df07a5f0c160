import { z } from "zod";

const BYTES = /^(\d{1,6}(?:\.\d+)?) ?([MGT])i?B$/;
const BYTES_HINT = "write a size in MB, GB or TB, such as 100GB";
const UNIT_BYTES = { M: 2 ** 20, G: 2 ** 30, T: 2 ** 40 };

/** "100GB" in, bytes out. The units are binary, as on BigQuery's bill. */
export const byteSize = z
  .string(BYTES_HINT)
  .regex(BYTES, BYTES_HINT)
  .transform((text) => {
    const [, amount, unit] = BYTES.exec(text) ?? [];
    return Math.round(Number(amount) * UNIT_BYTES[unit as keyof typeof UNIT_BYTES]);
  })
  // BigQuery reads a cap of zero as no cap.
  .refine((bytes) => bytes >= 10 * UNIT_BYTES.M, "BigQuery bills at least 10MB for a query");
