import { expect, test } from "vitest";
import { requireCapability } from "../../src/pipeline/ledger/capabilities.ts";

test("a ledger that lacks a capability is refused by name, at the key that asks for it", () => {
  const askedBy = { path: ["campaigns", "welcome", "cooldown"], locate: () => "ichido.yaml:7" };
  const cooldowns = {};
  expect(requireCapability({ name: "PostgreSQL", capabilities: { cooldowns } }, "cooldowns", askedBy)).toBe(
    cooldowns,
  );
  expect(() => requireCapability({ name: "Firestore", capabilities: {} }, "cooldowns", askedBy)).toThrow(
    "ichido.yaml:7: campaigns.welcome.cooldown: Firestore cannot keep cooldowns; remove this key, or use PostgreSQL",
  );
});
