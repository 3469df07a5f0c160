import { worksOnlyInRequests } from "../../adapters/google/settings.ts";
import { scheduleProblems } from "../../domain/schedules/plan.ts";
import { Scheduler } from "../../pipeline/schedule/scheduler.ts";
import { configError } from "../../support/problems.ts";
import { triggerRoutes } from "../http/public/triggers.ts";
import type { StartPart } from "../runtime.ts";

export const startSchedules: StartPart = async (runtime) => {
  const { config } = runtime.context;
  const problems = scheduleProblems(config);
  if (problems.length > 0) throw configError(problems, config.locate);
  const scheduler = new Scheduler(runtime.context, runtime.wake);
  if (!worksOnlyInRequests(config)) await scheduler.start();
  const triggers = triggerRoutes(runtime);
  return {
    routes: triggers.routes,
    async stop() {
      await Promise.all([scheduler.stop(), triggers.stop()]);
    },
  };
};
