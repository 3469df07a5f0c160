import { readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { addOptOut } from "../../operations/consent/consent.ts";
import type { Context } from "../../operations/context.ts";
import { redeemCoupon } from "../../operations/coupons/coupons.ts";
import { exportDeliveries } from "../../operations/deliveries/export.ts";
import { send } from "../../operations/launches/send.ts";

const LAPSED_MEMBERS = 800;
const OPTED_OUT = ["000007", "000042", "000108"];
/** The chance that a coupon is used rises with its worth: one in ten for ¥1,000. */
const USE_PER_YEN = 0.0001;
const SUBTOTAL = 4800;

/** Adds opt-outs, a few failed messages to recover, and a slow run that the user can watch and pause. */
export async function launchMore(context: Context, everyone: string, period: string): Promise<void> {
  const lapsed = join(dirname(everyone), "lapsed.csv");
  const lines = (await readFile(everyone, "utf8")).split("\n");
  await writeFile(lapsed, lines.slice(0, 1 + LAPSED_MEMBERS).join("\n"));

  const asDemo: Context = { ...context, actor: { name: "demo", role: "operator" } };
  for (const memberId of OPTED_OUT) await addOptOut(asDemo, { memberId });
  await send(asDemo, { campaign: "come-back", audience: lapsed, detach: true });
  await send(asDemo, { campaign: "members-week", audience: everyone, period, detach: true });
}

/** Redeems some of the coupons, as a shop's checkout would. */
export async function redeemSomeCoupons(context: Context, signal: AbortSignal): Promise<void> {
  let orders = 0;
  for (const campaign of ["birthday", "come-back", "members-week"]) {
    for await (const rows of exportDeliveries.run(context, { campaign, states: ["sent"] })) {
      for (const { code, amount, member_id: memberId } of rows) {
        if (signal.aborted) return;
        if (!code || context.random() >= (amount ?? 0) * USE_PER_YEN) continue;
        await redeemCoupon(context, { code, memberId, orderId: `order-${++orders}`, subtotal: SUBTOTAL });
      }
    }
  }
}
