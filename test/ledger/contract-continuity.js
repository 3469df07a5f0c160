import { randomUUID } from "node:crypto";
import { describe, expect, it } from "vitest";

export function continuityContract(ledger) {
  describe("continuity", () => {
    it("counts a writer's mark up by one at a time, and names the newest", async () => {
      const { continuity, installation } = ledger();
      const [first, second] = [randomUUID(), randomUUID()];
      const add = (writer, count) => continuity.inspect([writer], { writer, count });
      expect((await add(first, 2)).marks).toEqual([]);
      await add(first, 1);
      expect((await add(second, 1)).newest).toEqual({ writer: second, count: 1 });
      await add(first, 2);
      await add(first, 1);
      const mark = { writer: first, count: 2 };
      expect(await add(first, 4)).toMatchObject({
        installationId: installation.id,
        copied: false,
        marks: [mark],
        newest: mark,
      });
    });

    it("remembers the first restore of an era until it is accepted, and none of an era that is over", async () => {
      const { continuity } = ledger();
      const { era } = await continuity.inspect([]);
      const restore = { noticedAt: 1000, evidence: "lost_commits" };
      await continuity.notice(era, restore);
      await continuity.notice(era, { noticedAt: 2000, evidence: "copied" });
      expect(await continuity.restore()).toEqual(restore);

      await continuity.accept(0);
      await continuity.notice(era, restore);
      expect(await continuity.inspect([])).toMatchObject({ era: era + 1, restore: null, copied: false });
      await continuity.accept(1_800_000_000_000);
      expect((await continuity.inspect([])).era).toBe(1_800_000_000_000);
    });
  });
}
