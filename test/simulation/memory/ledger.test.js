import { beforeEach } from "vitest";
import { admissionContract } from "../../ledger/contract-admission.js";
import { amendmentContract } from "../../ledger/contract-amendments.js";
import { audienceContract } from "../../ledger/contract-audiences.js";
import { brakeContract } from "../../ledger/contract-brakes.js";
import { channelContract } from "../../ledger/contract-channels.js";
import { claimContract } from "../../ledger/contract-claims.js";
import { consentContract } from "../../ledger/contract-consent.js";
import { continuityContract } from "../../ledger/contract-continuity.js";
import { memberContract } from "../../ledger/contract-members.js";
import { nameContract } from "../../ledger/contract-names.js";
import { memoryLedger } from "./ledger.js";

/** Tests of what no history uses: cancelled runs, the frequency cap, and the search and history of coupons. */
const NOT_IN_MEMORY = /^a cancelled run|^contacts |its coupons are found|what providers and staff wrote/;
beforeEach(({ task, skip }) =>
  skip([task.name, `${task.suite.name} `].some((name) => NOT_IN_MEMORY.test(name))),
);

const ledger = memoryLedger();
const parts = [
  admissionContract,
  amendmentContract,
  audienceContract,
  claimContract,
  channelContract,
  continuityContract,
  consentContract,
  memberContract,
  brakeContract,
  nameContract,
];
for (const part of parts) part(() => ledger);
