import { type DestinationStream, pino } from "pino";
import type { Logger } from "../../support/logger.ts";

/** A JSON object per line, with the field names that Cloud Logging looks for. */
export function jsonLogger(destination: DestinationStream = process.stdout): Logger {
  return pino(
    {
      base: null,
      messageKey: "message",
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ severity: label === "warn" ? "WARNING" : label.toUpperCase() }) },
    },
    destination,
  );
}
