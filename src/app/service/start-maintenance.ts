import { worksOnlyInRequests } from "../../adapters/google/settings.ts";
import { maintenanceOf } from "../../operations/maintenance.ts";
import { keepMaintaining } from "../../pipeline/maintain/maintain.ts";
import type { StartPart } from "../runtime.ts";

export const startMaintenance: StartPart = async ({ context }) => {
  // A process that has CPU only during requests leaves this to the sweep.
  if (worksOnlyInRequests(context.config)) return {};
  const stopping = new AbortController();
  const running = keepMaintaining(maintenanceOf(context), stopping.signal);
  return {
    stop() {
      stopping.abort();
      return running;
    },
  };
};
