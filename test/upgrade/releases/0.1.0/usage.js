import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { stringify } from "yaml";
import { parametersOf } from "../../surface/declared.js";
import { shapeOf } from "../../surface/facts.js";

// Programs that follow the release's docs. Each notes what it gets back: a status, and the shape of the result.

/** Exported by the release, but on no page of its docs, so free to change. */
export const UNDOCUMENTED =
  /^((fcm|line|resend|slack|twilio|webhook)Type|TokenSource|(Open)?HttpClient|outcomeOfError|RenderError|sampleRecipient|SampleOptions) from|[ .](parts|onStaged)$/;

const MEMBERS = "member_id,name\nmember-a,Hana\nmember-b,Ren\n";
const OLD_GRANTS = "member_id,code\nmember-old,OLD-1\n";
const ROLES = ["events", "checkout", "viewer", "operator", "admin"];

function settingsOf({ database, providers }) {
  const campaign = {
    once: "month",
    audience: "members.csv",
    coupon: { currency: "JPY", amount: 500 },
    messages: [{ channel: "push", body: "{{ member_id }} {{ name }} {{ coupon.code }}" }],
  };
  return {
    timezone: "Asia/Tokyo",
    database,
    apiKeys: ROLES.map((role) => ({ name: role, key: `${role}-key-for-tests`, role })),
    channels: { push: { type: "webhook", url: `${providers.environment.PROVIDERS}/push` } },
    campaigns: { birthday: campaign },
  };
}

function writeProject(scene, more) {
  const files = {
    "ichido.yaml": stringify({ ...settingsOf(scene), ...more }),
    "members.csv": MEMBERS,
    "old.csv": OLD_GRANTS,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(scene.folder, name), text);
}

export async function useCommands(built, scene) {
  writeProject(scene);
  scene.providers.answer = ({ member }) => (member === "member-b" ? "lose" : undefined);
  const results = {};
  for (const line of [
    "init shop",
    "check --config shop/ichido.yaml",
    "migrate",
    "test birthday --to member-me --field name=Hana --field rank=gold",
    "send birthday --audience members.csv --period 2026-10 --dry-run --json",
    "send birthday --audience members.csv --period 2026-10 --encoding shift_jis --skip-invalid --expect 2 --wait 1m --json",
    "status birthday --period 2026-10 --json",
    "export birthday --format csv --state failed unknown",
    "resolve birthday --member member-b --as sent --json",
    "replay birthday --reason rejected --json",
    "grants import birthday old.csv --period 2026-10 --json",
    "coupon redeem OLD-1 --order 1001 --member member-old --subtotal 4800 --json",
    "coupon validate OLD-1 --member member-old --subtotal 4800 --json",
    "report birthday --period 2026-10 --json",
    "optout add member-a --channel push --reason phoned --json",
    "explain member-a --json",
    "cancel birthday --period 2026-10 --void-all --reached reached.csv --json",
    "send birthday --audience missing.csv --period 2026-10",
  ]) {
    const { code, stdout } = await built.run(line.split(" "), { cwd: scene.folder });
    const shape = line.endsWith("--json") && stdout ? shapeOf(JSON.parse(stdout)) : [];
    const columns = line.startsWith("export") ? stdout.split(/\r?\n/)[0].split(",") : [];
    results[`ichido ${line}`] = [
      `exits ${code}`,
      ...shape,
      ...columns.map((name, at) => `column ${at + 1} is ${name}`),
    ];
  }
  return results;
}

const CAMPAIGN = "/v1/campaigns/birthday";
const ORDER = { order_id: "1001", member_id: "member-old", subtotal: 4800 };
const EVENT = { campaign: "birthday", period: "2026-10", member_id: "member-c", name: "Mei" };

/** The least role, the route, and any body and headers. The pause keeps the worker from changing the results. */
const REQUESTS = [
  ["operator", `POST ${CAMPAIGN}/pause`, { reason: "Testing" }],
  ["operator", `POST ${CAMPAIGN}/tests`, { to: ["member-me"], fields: { name: "Hana" } }],
  ["operator", `POST ${CAMPAIGN}/dry-runs?period=2026-10`, MEMBERS],
  [
    "operator",
    `POST ${CAMPAIGN}/runs?period=2026-10&encoding=shift_jis&column=id=member_id`,
    MEMBERS.replace("member_id", "id"),
  ],
  ["operator", `POST ${CAMPAIGN}/runs?period=2026-11`, `${MEMBERS},No id\n`],
  ["operator", `POST ${CAMPAIGN}/previews?period=2026-11`, `${MEMBERS},No id\n`],
  ["operator", "GET /v1/previews/{preview}/rejects"],
  ["operator", "DELETE /v1/previews/{preview}"],
  ["operator", `POST ${CAMPAIGN}/previews?period=2026-12`, MEMBERS],
  ["operator", "POST /v1/previews/{preview}/launch"],
  [
    "operator",
    "POST /triggers/birthday",
    undefined,
    { "x-cloudscheduler-scheduletime": "2026-09-01T09:00:00+09:00" },
  ],
  ["events", "POST /v1/events", EVENT],
  ["events", "POST /v1/events", [EVENT, {}]],
  ["admin", `POST ${CAMPAIGN}/imports?period=2026-10`, OLD_GRANTS],
  ["checkout", "POST /v1/coupons/OLD-1/validations", ORDER],
  ["checkout", "POST /v1/coupons/OLD-1/redemptions", ORDER],
  ["checkout", "POST /v1/coupons/old1/redemptions", { ...ORDER, order_id: "1002" }],
  ["checkout", "POST /v1/coupons/OLD-1/reversals", { order_id: ORDER.order_id }],
  ["checkout", "GET /v1/coupons/OLD-1"],
  ["checkout", "GET /v1/members/member-old/coupons"],
  ["viewer", "GET /v1/search?text=OLD-1"],
  ["operator", "POST /v1/coupons/OLD-1/void"],
  ["operator", "POST /v1/coupons/OLD-1/reissue"],
  ["viewer", "GET /v1/campaigns"],
  ["viewer", `GET ${CAMPAIGN}`],
  ["viewer", `GET ${CAMPAIGN}/report`],
  ["viewer", `GET ${CAMPAIGN}/deliveries?limit=50`],
  ["viewer", `GET ${CAMPAIGN}/outline`],
  ["operator", `GET ${CAMPAIGN}/export`],
  ["viewer", "GET /v1/schedules"],
  ["viewer", "GET /v1/me"],
  ["operator", "POST /v1/members/member-a/opt-outs", { channel: "push" }],
  ["operator", "POST /v1/opt-outs/imports", MEMBERS],
  ["viewer", "GET /v1/members/member-a"],
  ["operator", "DELETE /v1/members/member-a/opt-outs"],
  ["admin", "POST /v1/members/member-a/erase"],
  ["operator", `POST ${CAMPAIGN}/resolve`, { as: "failed", all: true }],
  ["operator", `POST ${CAMPAIGN}/replay`],
  ["operator", `POST ${CAMPAIGN}/cancel`, { period: "2026-10" }],
  ["operator", `POST ${CAMPAIGN}/resume`],
  ["operator", "GET /v1/audit?limit=1"],
  ...["/", "/health/live", "/health/ready", "/u/unknown"].map((path) => [null, `GET ${path}`]),
];

async function withService(built, { folder }, role, work) {
  const args = [built.command, role, "--port", "0", "--host", "127.0.0.1"];
  const child = spawn(process.execPath, args, { cwd: folder, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");
  try {
    for await (const line of createInterface(child.stdout)) {
      const { message, port } = JSON.parse(line);
      if (message === "listening") return await work(`http://127.0.0.1:${port}`);
    }
    throw new Error(`ichido ${role} ended before it listened`);
  } finally {
    child.kill("SIGKILL");
    await exited;
  }
}

async function call(url, [role, route, body, headers]) {
  const [method, path] = route.split(" ");
  const isJson = typeof body === "object";
  const response = await fetch(url + path, {
    method,
    body: isJson ? JSON.stringify(body) : body,
    headers: {
      ...(role && { authorization: `Bearer ${role}-key-for-tests` }),
      ...(body && { "content-type": isJson ? "application/json" : "text/csv" }),
      ...headers,
    },
  });
  const type = response.headers.get("content-type")?.split(";")[0];
  const text = await response.text();
  const json = type?.endsWith("json") ? JSON.parse(text) : undefined;
  const problem = json?.code && !response.ok ? [`with the code ${json.code}`] : [];
  return {
    text,
    json,
    facts: [
      `answers ${response.status}`,
      `as ${type ?? "nothing"}`,
      ...problem,
      ...(json ? shapeOf(json) : []),
    ],
  };
}

export async function useRoutes(built, scene) {
  const results = {};
  writeProject(scene);
  await withService(built, scene, "serve", async (url) => {
    let preview;
    for (const [role, route, ...rest] of REQUESTS) {
      const { json, facts } = await call(url, [role, route.replace("{preview}", preview), ...rest]);
      if (route.includes("/previews?")) preview = json.id;
      results[`${route} as ${role ?? "anyone"}${Array.isArray(rest[0]) ? ", with an array" : ""}`] = facts;
    }
    const metrics = await call(url, ["viewer", "GET /metrics"]);
    results["GET /metrics"] = metrics.text.match(/(?<=^# TYPE )ichido_.*/gm);
    Object.assign(results, parametersOf((await call(url, [null, "GET /openapi.json"])).json));
  });

  // A call without a token shows that the route is there, and makes no request to Google.
  const callers = { audience: "https://promo.shop.example", serviceAccounts: ["push@shop.example"] };
  const nowhere = scene.providers.environment.PROVIDERS;
  const endpoints = { bigquery: nowhere, storage: nowhere, run: nowhere, keys: nowhere };
  writeProject(scene, { google: { project: "demo-upgrade", mode: "push", callers, endpoints } });
  await withService(built, scene, "worker", async (url) => {
    for (const route of ["POST /google/push", "POST /google/sweep"]) {
      results[route] = (await call(url, [null, route, {}])).facts;
    }
  });
  return results;
}

export async function useLibrary(built, scene) {
  const { openIchido, IchidoError, BadRowsError } = await built.load(".");
  const { recordingChannel } = await built.load("./testing");
  writeProject(scene);
  const audience = join(scene.folder, "members.csv");
  const recording = recordingChannel({
    name: "outbox",
    dedupeWindowMs: 60_000,
    respond: () => ({ kind: "accepted" }),
  });
  const ichido = await openIchido({
    config: { ...settingsOf(scene), channels: { push: { type: "outbox" } } },
    folder: scene.folder,
    channelTypes: [recording],
    logger: { info() {}, warn() {}, error: console.error },
    random: () => 0.5,
  });
  try {
    const launch = { campaign: "birthday", audience, period: "2026-10" };
    const report = await ichido.send({ ...launch, signal: new AbortController().signal });
    writeFileSync(audience, `${readFileSync(audience)},No id\n`);
    const error = await ichido.send(launch).catch((thrown) => thrown);
    return {
      methods: Object.keys(ichido).filter((name) => typeof ichido[name] === "function"),
      "send()": [`ends ${report.ending}`, ...shapeOf(report)],
      "send() with a bad row": [
        `throws an IchidoError: ${error instanceof IchidoError}`,
        `throws a BadRowsError: ${error instanceof BadRowsError}`,
        `of the kind ${error.kind}`,
        ...shapeOf(error.rows),
      ],
      "recordingChannel()": [
        `has sent ${recording.sent.length}`,
        `in ${recording.attempts.length} attempts`,
        ...shapeOf(recording.sent),
      ],
    };
  } finally {
    await ichido.close();
  }
}
