import { describe, it } from "vitest";
import { channelContract } from "../../src/tools/testing/index.ts";
import { typeOf } from "../support/channels.js";
import { startProvider, vendors } from "../support/providers.js";

describe.each(Object.entries(vendors))("%s", (_name, vendor) => {
  const cases = channelContract({
    type: typeOf(vendor),
    content: vendor.content,
    start: (behaviour) => startProvider(vendor, behaviour),
  });
  for (const { name, run } of cases) it(name, run);
});
