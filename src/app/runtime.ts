import type { Hono } from "hono";
import type { Context } from "../operations/context.ts";
import type { Intake } from "../pipeline/admit/intake.ts";
import type { DeliveryObserver } from "../pipeline/deliver/worker-context.ts";

/** What a running `serve` or `worker` offers its parts. */
export interface Runtime {
  context: Context;
  role: "serve" | "worker";
  intake: Intake;
  /** For a part that runs a worker of its own, so that its sends are in the metrics. */
  observer: DeliveryObserver;
  /** Tells this process's worker that there is new work. */
  wake(): void;
  /** Reports an error that a retry cannot fix. The process finishes its work in flight and exits non-zero. */
  fail(error: unknown): void;
}

/** Something that runs beside the worker, such as the scheduler. */
export interface ServicePart {
  /** Routes outside /v1. They must authenticate their own requests. For a body over 16 KiB, use `wholeBody`. */
  routes?: Hono;
  /** Takes no more work and finishes what it has. Called while the worker still runs. */
  stop?(): Promise<void>;
}

export type StartPart = (runtime: Runtime) => Promise<ServicePart>;
