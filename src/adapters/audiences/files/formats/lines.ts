import { isAscii, isUtf8 } from "node:buffer";
import { unreadable } from "../../../../domain/members/invalid-value.ts";
import { MAX_ROW_LENGTH, ROW_TOO_LONG } from "../../../../domain/members/limits.ts";
import { ENCODING_HINT, encodingNamed } from "../../../../domain/members/options.ts";
import { IchidoError } from "../../../../support/errors.ts";
import type { Bytes } from "./bytes.ts";

const BYTE_ORDER_MARKS = [
  ["efbbbf", "utf-8"],
  ["fffe", "utf-16le"],
  ["feff", "utf-16be"],
] as const;

/** What a decoder puts for bytes that do not fit (U+FFFD, or U+001A for Shift_JIS), and UTF-16's NULs. */
const MISFITS = ["\ufffd", "\x1a", "\0"];
const LINE_END = /\r\n?/g;

/** The text as groups of whole lines, without their ends. A byte-order mark overrides `label`. */
export async function* readLines(name: string, bytes: Bytes, label = "utf-8"): AsyncGenerator<string[]> {
  const encoding = BYTE_ORDER_MARKS.find(([mark]) => bytes.startsWith(mark))?.[1] ?? encodingNamed(label);
  if (!encoding) throw new IchidoError("usage", `unknown encoding "${label}"; ${ENCODING_HINT}`);
  const decoder = new TextDecoder(encoding);
  let linesRead = 0;
  let rest = "";

  function split(text: string): string[] {
    const lines = (text.includes("\r") ? text.replace(LINE_END, "\n") : text).split("\n");
    const hasMisfit = (part: string): boolean => MISFITS.some((misfit) => part.includes(misfit));
    if (hasMisfit(text)) {
      const index = lines.findIndex(hasMisfit);
      const what = lines[index]?.includes("\0") ? "holds a NUL byte, so it is not text" : "is not valid";
      const cause =
        `the line ${what} in the encoding ${encoding}; save the file as UTF-8, or name its ` +
        "encoding with --encoding or audiences.encoding (Excel in Japan saves CSV as shift_jis)";
      throw unreadable(name, linesRead + index + 1, cause);
    }
    const long = lines.findIndex((line) => line.length > MAX_ROW_LENGTH);
    if (long >= 0) throw unreadable(name, linesRead + long + 1, ROW_TOO_LONG);
    return lines;
  }

  let mayBeUtf8 = !encoding.startsWith("utf-");
  for await (const chunk of bytes.chunks) {
    // UTF-8 often fits an older encoding byte for byte, and would then come out as other characters.
    if (mayBeUtf8 && !isAscii(chunk)) {
      const wholeLines = chunk.subarray(0, chunk.lastIndexOf("\n") + 1);
      if (isUtf8(isAscii(wholeLines) ? chunk : wholeLines)) {
        const cause = `the file is UTF-8, not in the encoding ${encoding}; read it with --encoding utf-8`;
        throw unreadable(name, undefined, cause);
      }
      mayBeUtf8 = false;
    }
    const text = rest + decoder.decode(chunk, { stream: true });
    // A last CR may be half of a CRLF, so it waits for the next chunk.
    const held = text.endsWith("\r") ? "\r" : "";
    const lines = split(held ? text.slice(0, -1) : text);
    rest = lines.pop() + held;
    linesRead += lines.length;
    yield lines;
  }
  yield split(rest + decoder.decode());
}
