import { expect, test } from "vitest";
import { scratchFirestore } from "../support/firestore/index.js";
import { birthdayShop, createProject, SEND } from "../support/project.js";
import { startReceiver } from "../support/receiver.js";

async function firestoreProject(receiver, { members, standIn, ...shop } = {}) {
  const { settings, server } = await scratchFirestore(standIn);
  const config = birthdayShop(receiver.url, { ...shop, firestore: settings });
  return { server, project: await createProject(config, { ledger: "firestore", members }) };
}

test("a send that is killed and run again tells nobody twice and accounts for everyone", async () => {
  const receiver = await startReceiver();
  const shop = { members: 300, channel: { concurrency: 20 }, standIn: {} };
  const { project, server } = await firestoreProject(receiver, shop);
  const first = project.start(...SEND);
  receiver.answer = () => {
    if (receiver.requests.length === 110) first.child.kill("SIGKILL");
    return 200;
  };
  expect(await first.done).toMatchObject({ signal: "SIGKILL", stderr: expect.not.stringContaining("rror") });

  server.documents.aheadMs = 60_000;
  const { code, json } = await project.run(...SEND);
  const { sent, unknown, pending, sending } = json.deliveries;
  expect({ code, coupons: json.coupons, pending, sending }).toEqual({
    code: 3,
    coupons: 300,
    pending: 0,
    sending: 0,
  });
  expect(sent + unknown).toBe(300);
  expect(unknown).toBeLessThanOrEqual(20);
  expect(receiver.duplicates).toBe(0);
  const rows = await (await project.open()).rows();
  expect(rows.filter((row) => row.state === "sent" && !receiver.counts.has(row.member_id))).toEqual([]);
  expect(new Set(rows.map((row) => row.code)).size).toBe(300);
});

test("a project may name only one ledger, and may not change it by accident", async () => {
  const receiver = await startReceiver();
  const { settings } = await scratchFirestore();
  const project = await createProject(birthdayShop(receiver.url), { ledger: "embedded" });
  const openWith = (ledger) => {
    project.configure(birthdayShop(receiver.url, ledger));
    return project.open();
  };
  await expect(openWith({ firestore: settings, database: "postgres://127.0.0.1/none" })).rejects.toThrow(
    "one ledger",
  );

  const embedded = await openWith({});
  await embedded.sendAll();
  await embedded.close();
  await expect(openWith({ firestore: settings })).rejects.toThrow(/embedded ledger .* holds grants/);

  const { project: other } = await firestoreProject(receiver);
  await other.open();
  other.configure(birthdayShop(receiver.url));
  await expect(other.open()).rejects.toThrow("a ledger in Firestore");
});

test("a run is retried, paused, cancelled, replayed, resolved, redeemed and explained", async () => {
  const replies = { m1: [503], m2: [400], m3: ["lose"] };
  const receiver = await startReceiver({ answer: ({ body }) => replies[body.member_id]?.shift() ?? 200 });
  const ichido = await (await firestoreProject(receiver, { members: 6 })).project.open();
  const birthday = { campaign: "birthday" };
  const states = async () => (await ichido.rows()).map(({ state }) => state);

  await ichido.addOptOut({ memberId: "m4" });
  await ichido.pause(birthday);
  expect(await ichido.sendAll({ waitMs: 0 })).toMatchObject({ coupons: 6, waiting: [{ reason: "paused" }] });
  expect(await ichido.cancel(birthday)).toMatchObject({ cancelled: 6 });
  expect(receiver.requests).toEqual([]);

  await ichido.resume(birthday);
  await ichido.replay({ ...birthday, cancelled: true });
  expect(await states()).toEqual(["sent", "failed", "unknown", "cancelled", "sent", "sent"]);
  await ichido.replay(birthday);
  await ichido.resolve({ ...birthday, memberId: "m3", as: "sent" });
  expect(await ichido.status(birthday)).toMatchObject({ deliveries: { sent: 5, cancelled: 1, pending: 0 } });
  expect([receiver.counts.size, receiver.duplicates]).toEqual([5, 0]);

  const [{ code }] = await ichido.rows({ memberId: "m2" });
  const orders = await Promise.all(["A", "B", "C"].map((orderId) => ichido.redeemCoupon({ code, orderId })));
  expect(orders.filter(({ ok }) => ok)).toHaveLength(1);
  const [{ deliveries }] = (await ichido.explain({ memberId: "m2" })).grants;
  expect(deliveries[0].history.map(({ reason }) => reason)).toEqual([
    "cancelled",
    "replayed",
    "rejected",
    "replayed",
  ]);
});
