import { Stopped } from "./exit.ts";

/** npm passes on the Ctrl-C that the terminal has already sent, so a quick repeat is the same key press. */
const REPEAT_WINDOW_MS = 500;

/** Aborts on SIGTERM or Ctrl-C. A second Ctrl-C exits at once, which is as safe as a crash. */
export function stopSignal(onStop: () => void = announce): AbortSignal {
  const controller = new AbortController();
  let firstAt = 0;
  for (const name of ["SIGINT", "SIGTERM"] as const) {
    process.on(name, () => {
      const reason = new Stopped(name);
      if (!controller.signal.aborted) {
        firstAt = performance.now();
        onStop();
        controller.abort(reason);
      } else if (name === "SIGINT" && performance.now() - firstAt > REPEAT_WINDOW_MS) {
        process.exit(reason.exitCode);
      }
    });
  }
  return controller.signal;
}

function announce(): void {
  console.error(
    `${process.stderr.isTTY ? "\n" : ""}Stopping: finishing the sends in flight. Ctrl-C again quits at once.`,
  );
}
