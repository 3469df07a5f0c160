import { pipeline } from "node:stream/promises";
import type { DeliveryState } from "../../../domain/deliveries/delivery.ts";
import { exportDeliveries, exportText } from "../../../operations/deliveries/export.ts";
import { EXIT } from "../exit.ts";
import { inProject, type SelectionOptions, selectionOf } from "../project.ts";

export function run(
  campaign: string,
  flags: SelectionOptions & { format: "csv" | "jsonl"; state?: DeliveryState[] },
): Promise<number> {
  return inProject(flags, async (context) => {
    const batches = exportDeliveries(context, { ...selectionOf(campaign, flags), states: flags.state });
    try {
      await pipeline(exportText(batches, flags.format), process.stdout, { end: false });
    } catch (error) {
      // EPIPE means that the reader, such as `head`, has read enough. That is not an error.
      if ((error as NodeJS.ErrnoException).code !== "EPIPE") throw error;
    }
    return EXIT.done;
  });
}
