import { cancel } from "../operations/brakes/cancel.ts";
import { pause, resume } from "../operations/brakes/pause.ts";
import { status } from "../operations/campaigns/status.ts";
import { addOptOut, removeOptOut } from "../operations/consent/consent.ts";
import { exportErasures, exportOptOuts } from "../operations/consent/export.ts";
import type { Context } from "../operations/context.ts";
import {
  redeemCoupon,
  reverseCoupon,
  showCoupon,
  validateCoupon,
  wallet,
} from "../operations/coupons/coupons.ts";
import { report } from "../operations/coupons/report.ts";
import { reissueCoupon, voidCoupon } from "../operations/coupons/void-and-reissue.ts";
import { exportDeliveries } from "../operations/deliveries/export.ts";
import { fallback } from "../operations/deliveries/fallback.ts";
import { replay } from "../operations/deliveries/replay.ts";
import { resolve } from "../operations/deliveries/resolve.ts";
import { createIntake } from "../operations/events/events.ts";
import { importGrants } from "../operations/imports/import-grants.ts";
import { importOptOuts } from "../operations/imports/import-opt-outs.ts";
import { dryRun } from "../operations/launches/dry-run.ts";
import { readFileHead } from "../operations/launches/file-head.ts";
import { discardPreview, launchPreview, preview, previewProgress } from "../operations/launches/preview.ts";
import { send } from "../operations/launches/send.ts";
import { sendTest } from "../operations/launches/send-test.ts";
import { acceptRestore } from "../operations/ledger/accept-restore.ts";
import { eraseMember, importErasures, liftErasure } from "../operations/members/erase.ts";
import { explain } from "../operations/members/explain.ts";
import { importOrders, recordOrders } from "../operations/orders/orders.ts";
import { results } from "../operations/orders/results.ts";
import { listSchedules } from "../operations/schedules/list-schedules.ts";
import { listSegments, sampleSegment } from "../operations/segments/segments.ts";
import { reconcile } from "../operations/stores/reconcile.ts";
import { approveVersion, rejectVersion } from "../operations/versions/approve.ts";
import { draftChoices, sampleMembers } from "../operations/versions/choices.ts";
import { checkDraft, previewDraft } from "../operations/versions/drafts.ts";
import {
  dryRunVersion,
  exportCampaign,
  listDefinitions,
  listVersions,
  showDefinition,
  showVersion,
} from "../operations/versions/read.ts";
import { copyCampaign, rollBackCampaign, saveCampaign } from "../operations/versions/save.ts";
import { archiveCampaign, stopSchedule } from "../operations/versions/stop.ts";
import { dryRunDraftTest, testDraft } from "../operations/versions/test-draft.ts";
import type { Intake } from "../pipeline/admit/intake.ts";
import { withSmallHeap } from "./heap.ts";
import type { OpenOptions } from "./open-context.ts";
import { openContext } from "./open-context.ts";
import type { Service, ServiceOptions } from "./service/service.ts";

const operations = {
  send,
  dryRun,
  preview,
  launchPreview,
  discardPreview,
  previewProgress,
  readFileHead,
  sendTest,
  status,
  report,
  results,
  export: exportDeliveries,
  explain,
  listSchedules,
  listSegments,
  sampleSegment,
  pause,
  resume,
  cancel,
  replay,
  resolve,
  fallback,
  showCoupon,
  validateCoupon,
  redeemCoupon,
  reverseCoupon,
  voidCoupon,
  reissueCoupon,
  wallet,
  recordOrders,
  importOrders,
  reconcile,
  importGrants,
  addOptOut,
  removeOptOut,
  importOptOuts,
  exportOptOuts,
  exportErasures,
  eraseMember,
  acceptRestore,
  importErasures,
  liftErasure,
  listDefinitions,
  showDefinition,
  listVersions,
  showVersion,
  dryRunVersion,
  saveCampaign,
  approveVersion,
  rejectVersion,
  rollBackCampaign,
  copyCampaign,
  archiveCampaign,
  stopSchedule,
  exportCampaign,
  draftChoices,
  sampleMembers,
  checkDraft,
  previewDraft,
  testDraft,
  dryRunDraftTest,
};

/** These may go through a whole audience. */
const BULK = new Set<unknown>([
  send,
  dryRun,
  dryRunVersion,
  preview,
  launchPreview,
  replay,
  fallback,
  reconcile,
  importOrders,
  importGrants,
  importOptOuts,
  importErasures,
]);

export interface LibraryOptions extends OpenOptions {
  /** Whether bulk work keeps V8's heap small while it runs, which affects the whole process. Default: true. */
  smallHeap?: boolean | undefined;
}

type Bound<Operation> = Operation extends (context: Context, ...rest: infer Rest) => infer Result
  ? ((...rest: Rest) => Result) &
      (Operation extends { dryRun: infer DryRun } ? { dryRun: Bound<DryRun> } : unknown)
  : never;

/** An open project. Its methods are the operations behind the commands. */
export type Ichido = { [Name in keyof typeof operations]: Bound<(typeof operations)[Name]> } & {
  /** Admits events, and resolves after the commit. A running `serve` or `worker` sends their messages. */
  submit: Intake["submit"];
  /** Runs the API and a worker in this process, until its `stop` or this project's `close`. */
  serve(options?: ServiceOptions): Promise<Service>;
  close(): Promise<void>;
};

/** Loads the config and opens its ledger. */
export async function openIchido(options: LibraryOptions = {}): Promise<Ichido> {
  const context = await openContext(options);
  const services: Service[] = [];
  const intake = createIntake(context, { wake: () => undefined });
  const bound = Object.entries(operations).map(([name, operation]) => {
    const bind = (call: (context: Context, request: never) => unknown) =>
      BULK.has(operation) && options.smallHeap !== false
        ? (request: never) => withSmallHeap(context.config, async () => call(context, request))
        : (request: never) => call(context, request);
    return [
      name,
      Object.assign(bind(operation), "dryRun" in operation && { dryRun: bind(operation.dryRun) }),
    ];
  });
  return {
    ...Object.fromEntries(bound),
    submit: intake.submit.bind(intake),
    async serve(serviceOptions?: ServiceOptions) {
      const { startService } = await import("./service/service.ts");
      const service = await startService(context, serviceOptions);
      services.push(service);
      return service;
    },
    async close() {
      try {
        await Promise.all([intake.close(), ...services.map((service) => service.stop())]);
      } finally {
        await context.ledger.close();
      }
    },
  };
}
