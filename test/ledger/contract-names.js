import { describe, expect, test } from "vitest";

export function nameContract(ledger) {
  describe("names", () => {
    const add = (name) =>
      ledger().names.update((history) => ({
        ...history,
        campaigns: [...history.campaigns, { names: [name], latest: name }],
      }));
    const latest = async () => (await ledger().names.read()).campaigns.map((record) => record.latest).sort();

    test("updates that race are all kept, and one that throws changes nothing", async () => {
      expect(await ledger().names.read()).toEqual({ campaigns: [], channels: [] });
      await Promise.all(["a", "b", "誕生日"].map(add));
      const refused = ledger().names.update(() => {
        throw new Error("refused");
      });
      await expect(refused).rejects.toThrow("refused");
      expect(await latest()).toEqual(["a", "b", "誕生日"]);
    });
  });
}
