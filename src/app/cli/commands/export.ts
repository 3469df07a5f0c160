import type { DeliveryState } from "../../../domain/deliveries/delivery.ts";
import { exportDeliveries, exportText } from "../../../operations/deliveries/export.ts";
import { EXIT } from "../exit.ts";
import { inProject, type SelectionOptions, selectionOf } from "../project.ts";
import { printWhole } from "../whole-output.ts";

export function run(
  campaign: string,
  flags: SelectionOptions & { format: "csv" | "jsonl"; state?: DeliveryState[] },
): Promise<number> {
  return inProject(flags, async (context) => {
    const batches = exportDeliveries(context, { ...selectionOf(campaign, flags), states: flags.state });
    await printWhole(exportText(batches, flags.format));
    return EXIT.done;
  });
}
