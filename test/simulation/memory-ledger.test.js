import { admissionContract } from "../ledger/contract-admission.js";
import { amendmentContract } from "../ledger/contract-amendments.js";
import { channelContract } from "../ledger/contract-channels.js";
import { claimContract } from "../ledger/contract-claims.js";
import { memoryLedger } from "./memory-ledger.js";

const ledger = memoryLedger();
for (const part of [admissionContract, amendmentContract, claimContract, channelContract]) part(() => ledger);
