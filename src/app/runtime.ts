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
  /** Reports a fault that waiting cannot cure. The process drains and exits non-zero. */
  fail(error: unknown): void;
}

/** Something that runs beside the worker, such as the scheduler. */
export interface ServicePart {
  /** Routes outside /v1. They carry their own signatures. */
  routes?: Hono;
  /** Takes no more work and finishes what it has. Called while the worker still runs. */
  stop?(): Promise<void>;
}

export type StartPart = (runtime: Runtime) => Promise<ServicePart>;
