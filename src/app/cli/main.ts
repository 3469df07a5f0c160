#!/usr/bin/env node
import { CommanderError } from "commander";
import { EXIT, exitCodeOfError } from "./exit.ts";
import { tuneHeap } from "./heap.ts";
import { createProgram } from "./program.ts";

tuneHeap();

// A reader such as `head` may close the pipe early. That must not cut a run short.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.refused;
  } else {
    process.exitCode = exitCodeOfError(error);
    const expected = error instanceof Error && "kind" in error;
    console.error(expected ? error.message : error instanceof Error ? error.stack : error);
  }
}
