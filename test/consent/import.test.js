import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { importEndpoints } from "../../src/app/http/endpoints/imports.ts";
import { importOptOuts } from "../../src/operations/imports/import-opt-outs.ts";
import { PAGE_ROWS } from "../../src/pipeline/stage/staging.ts";
import { audienceOf, ids, openShop } from "../safety/shop.js";

test("an erasure during an import drops nobody else's opt-out", async () => {
  const { ichido, project } = await openShop();
  const report = await ichido.importOptOuts({
    file: project.write("no.csv", "member_id,channel\na,\nb,\nc,fax\n"),
    skipInvalid: true,
    // The file is staged by now, and "1" is also the position of b's row.
    onBadRows: () => ichido.eraseMember({ memberId: "1" }),
  });
  expect(report).toEqual({ imported: 2, alreadyKnown: 0, invalidRows: 1 });
});

test("an import that is stopped leaves no copy of its file, and running it again does the rest", async () => {
  const context = await (await openShop()).context();
  const { audiences, consent } = context.ledger;
  const rows = ids(2 * PAGE_ROWS + 1).map((member_id) => ({ member_id }));
  const stop = new AbortController();
  let staged;
  const ledger = {
    ...context.ledger,
    audiences: {
      ...audiences,
      create(id) {
        staged = id;
        return audiences.create(id);
      },
    },
    consent: {
      ...consent,
      add(optOuts) {
        stop.abort(new Error("stopped"));
        return consent.add(optOuts);
      },
    },
  };
  const file = audienceOf(rows);
  await expect(importOptOuts({ ...context, ledger }, { file, signal: stop.signal })).rejects.toThrow(
    "stopped",
  );
  await expect(audiences.members(staged, 0)).rejects.toThrow("is gone");

  const { imported, alreadyKnown } = await importOptOuts(context, { file });
  expect(Math.min(imported, alreadyKnown)).toBeGreaterThan(0);
  expect(await consent.find(rows.map(({ member_id }) => `m:${member_id}`))).toHaveLength(rows.length);
});

test.for(importEndpoints)("$name over HTTP stops when the service does", async ({ run }) => {
  const call = {
    context: await (await openShop()).context(),
    path: { campaign: "sale" },
    query: { period: "2026-10" },
    file: Readable.from([Buffer.from("member_id\nm1\n")]),
    signal: AbortSignal.abort(new Error("stopped")),
  };
  await expect(run(call)).rejects.toThrow("stopped");
});
