import { fstatSync, writeFileSync } from "node:fs";
import { EXIT } from "./exit.ts";

const failure = new AbortController();

/** Aborts when standard output cannot be written. By then the user has been told. */
export const outputFailed: AbortSignal = failure.signal;

/** A reader such as `head` may close the pipe when it has read enough. That is not an error. */
export const isClosedPipe = (error: unknown): boolean => (error as NodeJS.ErrnoException).code === "EPIPE";

/** A failed write does not cut a run short, but the command then reports it and does not exit with 0. */
export function watchStandardStreams(): void {
  let lostMessage = false;
  process.stdout.on("error", (error) => {
    if (!isClosedPipe(error) && !outputFailed.aborted) reportOutputFailure(error);
  });
  process.stderr.on("error", (error) => {
    lostMessage ||= !isClosedPipe(error);
  });
  if (fstatSync(process.stdout.fd).isFile()) process.stdout._write = writeWholeChunk;
  process.on("exit", (code) => {
    if (code === EXIT.done && (outputFailed.aborted || lostMessage)) process.exitCode = EXIT.error;
  });
}

function reportOutputFailure(error: Error): void {
  failure.abort(error);
  console.error(
    `Standard output could not be written (${error.message}), so it is incomplete. ` +
      "Nothing that the command did is undone. Make room, or send the output somewhere else.",
  );
}

/** Node's own stream does not notice when a file takes only a part of a chunk, as it does when the disk fills. */
function writeWholeChunk(chunk: Buffer, _encoding: string, done: (error?: Error) => void): void {
  try {
    writeFileSync(process.stdout.fd, chunk);
  } catch (error) {
    done(error as Error);
    return;
  }
  done();
}
