#!/usr/bin/env node
import { setFlagsFromString } from "node:v8";
import { CommanderError } from "commander";
import { EXIT, exitCodeOfError } from "./exit.ts";
import { createProgram } from "./program.ts";

// On a machine with memory to spare, V8 lets the heap reach four times what is live before it collects.
setFlagsFromString("--heap-growing-percent=100");
// V8 takes requests in flight for long-lived data and makes them in the old generation, which is dear to collect.
setFlagsFromString("--no-allocation-site-pretenuring");
// Little survives a minor collection, so helper threads cost more than they save.
setFlagsFromString("--no-parallel-scavenge");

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
