import { idColumnOf } from "../../../adapters/audiences/bigquery/exported-audience.ts";
import { Warehouse } from "../../../adapters/audiences/bigquery/warehouse.ts";
import { IchidoError } from "../../../support/errors.ts";
import type { Context } from "../../context.ts";
import { operation } from "../../operation.ts";
import { type FanoutName, fanoutPlanOf } from "./plan.ts";

export interface FanoutEstimate {
  bytes: number;
  maxBytesBilled: number;
  columns: string[];
}

/** What a fan-out's query would read. It costs nothing and writes nothing. */
export const estimateFanout = operation({
  name: "estimateFanout",
  audit: false,
  async run(context: Context, name: FanoutName): Promise<FanoutEstimate> {
    const { source } = fanoutPlanOf(context, name);
    if (typeof source === "string") throw new IchidoError("usage", "--dry-run is for a BigQuery audience.");
    const estimate = await new Warehouse(context.config, context.clock).estimate(source);
    idColumnOf(context.config, estimate);
    return { bytes: estimate.bytes, maxBytesBilled: source.maxBytesBilled, columns: estimate.columns };
  },
});
