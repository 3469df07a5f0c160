import { worksOnlyInRequests } from "../../adapters/google/settings.ts";
import { dueLauncher } from "../../operations/schedules/launch-due.ts";
import { forgetRemoved } from "../../pipeline/schedule/forget-removed.ts";
import { Scheduler } from "../../pipeline/schedule/scheduler.ts";
import { triggerRoutes } from "../http/public/triggers.ts";
import type { StartPart } from "../runtime.ts";

export const startSchedules: StartPart = async (runtime) => {
  const { config } = runtime.context;

  const scheduler = new Scheduler(runtime.context, dueLauncher(runtime.context), runtime.wake);
  await (worksOnlyInRequests(config) ? forgetRemoved(runtime.context) : scheduler.start());
  const triggers = triggerRoutes(runtime);
  return {
    routes: triggers.routes,
    async stop() {
      await Promise.all([scheduler.stop(), triggers.stop()]);
    },
  };
};
