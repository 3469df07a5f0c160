import { getBOMEncoding } from "@exodus/bytes/encoding-browser.js";
import { queryOptions } from "@tanstack/react-query";

export interface FileSample {
  rows: string[][];
  /** Some bytes are not text in this encoding. */
  garbled: boolean;
}

const SAMPLE_BYTES = 32_768;
const SAMPLE_ROWS = 5;

/** The first rows of a text file, for display only. The launch uses what the server reads from the whole file. */
export function firstRowsQuery(file: File, encoding: string) {
  return queryOptions({
    queryKey: ["first-rows", file.name, file.size, file.lastModified, encoding],
    enabled: /\.(?:csv|tsv|txt)$/i.test(file.name),
    async queryFn(): Promise<FileSample> {
      const { default: papa } = await import("papaparse");
      const bytes = await file.slice(0, SAMPLE_BYTES).arrayBuffer();
      // With `stream`, a character that is cut at the end of the slice does not count as invalid.
      const text = new TextDecoder(getBOMEncoding(bytes) ?? encoding).decode(bytes, { stream: true });
      const { data } = papa.parse<string[]>(text, { skipEmptyLines: "greedy" });
      return { rows: data.slice(0, SAMPLE_ROWS), garbled: text.includes("\ufffd") };
    },
  });
}
