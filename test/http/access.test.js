import { expect, test } from "vitest";
import { ROLES } from "../../src/operations/actor.ts";
import { codeHint } from "../../src/operations/audit-record.ts";
import { CAMPAIGN, startApi } from "./api.js";

const routesOf = ({ paths }) =>
  Object.entries(paths).flatMap(([template, item]) =>
    Object.entries(item).map(([method, operation]) => ({
      method: method.toUpperCase(),
      path: template.replace(/\{\w+\}/g, "nothing"),
      name: operation.operationId,
      roles: operation["x-roles"],
    })),
  );

test("every route in the OpenAPI document needs a key, and one of its roles", async () => {
  const api = await startApi();
  const routes = routesOf(api.document);
  expect(routes.length).toBeGreaterThan(10);
  for (const { method, path, roles } of routes) {
    const statusWith = async (key) => (await api.request(method, path, undefined, { key })).status;
    for (const key of [null, "wrong", "admin-key-for-test", "admin-key-for-tests2", "ADMIN-KEY-FOR-TESTS"]) {
      expect(await statusWith(key), `${method} ${path} with ${key}`).toBe(401);
    }
    for (const role of ROLES) {
      const status = await statusWith(`${role}-key-for-tests`);
      expect(status === 403, `${method} ${path} as ${role}`).toBe(!roles.includes(role));
      expect([401, 405, 500]).not.toContain(status);
    }
  }
});

test("a viewer only reads, an events key only submits, and an admin may do everything", async () => {
  const routes = routesOf((await startApi()).document);
  const openTo = (role) => routes.filter(({ roles }) => roles.includes(role));
  expect(new Set(openTo("viewer").map(({ method }) => method))).toEqual(new Set(["GET"]));
  expect(openTo("events").map(({ name }) => name)).toEqual(["submitEvents", "me"]);
  expect(openTo("admin")).toEqual(routes);
});

test("a key counts only as a bearer token, and says who it is", async () => {
  const api = await startApi();
  expect((await api.get("/v1/me", { key: "viewer-key-for-tests" })).json).toEqual({
    name: "viewer",
    role: "viewer",
  });
  for (const authorization of ["admin-key-for-tests", "Basic admin-key-for-tests", "Bearer", "Bearer "]) {
    const reply = await api.get("/v1/me", { headers: { authorization } });
    expect([reply.status, reply.headers.get("www-authenticate")]).toEqual([401, 'Bearer realm="ichido"']);
  }
  expect((await api.get("/v1/nothing", { key: null })).status).toBe(401);
});

test.for([undefined, "embedded"])("the audit log pages through who did what (ledger: %s)", async (ledger) => {
  const api = await startApi({ ledger });
  await api.sendTo(2);
  await api.post(`${CAMPAIGN}/replay`, {}, { key: "viewer-key-for-tests" });
  await api.post(`${CAMPAIGN}/replay`, { period: "soon" }, { key: "operator-key-for-tests" });
  await api.post(`${CAMPAIGN}/tests`, { to: ["hana@example.com"], fields: { name: "Hana" } });

  const first = (await api.get("/v1/audit?limit=3")).json;
  const second = (await api.get(`/v1/audit?limit=3&before=${first.next}`)).json;
  expect(second.next).toBeNull();
  const campaign = "birthday";
  expect([...first.entries, ...second.entries].map(({ id: _id, at: _at, ...entry }) => entry)).toEqual([
    { actor: "admin", action: "sendTest", outcome: "done", details: { campaign } },
    {
      actor: "operator",
      action: "replay",
      outcome: "refused",
      details: { campaign, period: "soon", error: "usage" },
    },
    { actor: "viewer", action: "replay", outcome: "denied", details: { campaign } },
    {
      actor: "admin",
      action: "send",
      outcome: "done",
      details: { campaign, period: "2026-10", admitted: 2, invalidRows: 0 },
    },
  ]);
});

test("the audit log keeps a member's id, and nothing that erasure removes", async () => {
  const api = await startApi();
  await api.sendTo(1);
  const { code } = (await api.get("/v1/members/m1/coupons")).json[0];
  await api.post("/v1/members/m1/opt-outs", { reason: "Name 1 phoned" });
  await api.post(`/v1/coupons/${code}/void`, { reason: "asked by m1@example.com" });
  await api.post(`${CAMPAIGN}/pause`, { reason: "Name 1 complained" });

  const { entries } = (await api.get("/v1/audit")).json;
  expect(entries.map(({ details }) => details.member)).toEqual([undefined, "m1", "m1", undefined]);
  expect(JSON.stringify(entries)).not.toMatch(/Name 1|@/);
});

test("the audit log shows at most a third of a code", () => {
  expect(["AB", "SALE10", "ABCD-EFGH-JKMN-PQRS"].map(codeHint)).toEqual(["…", "…10", "…PQRS"]);
});
