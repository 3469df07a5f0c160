// `ichido send` through each type of channel, to a sink that answers as the provider does on success.
import { SENDER, TITLE } from "../support/birthday.js";
import { peer } from "../support/contenders.js";
import { GREETING, webhook, writeProject } from "../support/project.js";
import { interleave, throughput } from "../support/rounds.js";

const HTTP_IN_FLIGHT = 256;
const SMTP_CONNECTIONS = 32;
/** Replaces a provider's default limit. The limiter still runs, but is never reached. */
const UNREACHED_RATE = "1000000/s";

const MAIL = { subject: TITLE, body: GREETING };
/** The sink counts by member id, which a phone number or a token does not hold. */
const TEXT = { body: `{{ member_id }}: ${GREETING}` };

const FORMATS = `${GREETING}
{% if rank == "gold" %}Gold {% endif %}{{ coupon.amount | money }}, until {{ coupon.expires_at | date: "%-m/%-d" }}`;

/** `channel(sink)` gives its settings, and `reply` is what the sink answers. */
const CHANNELS = [
  { name: "webhook", channel: webhook, message: { title: TITLE, body: GREETING } },
  { name: "webhook-formats", channel: webhook, message: { title: TITLE, body: FORMATS } },
  {
    name: "resend",
    channel: ({ url }) => ({
      baseUrl: url,
      apiKey: "re_bench",
      from: SENDER,
      rate: UNREACHED_RATE,
      batch: 1,
    }),
    message: MAIL,
    reply: { body: { id: "3f0c1a52-7d64-4b1e-9a38-5c2e8d7f6b10" } },
  },
  {
    name: "resend-layout",
    channel: ({ url }) => ({
      type: "resend",
      baseUrl: url,
      apiKey: "re_bench",
      from: SENDER,
      rate: UNREACHED_RATE,
    }),
    message: { ...MAIL, layout: "card" },
  },
  {
    name: "twilio",
    address: "phone",
    channel: ({ url }) => ({
      baseUrl: url,
      accountSid: `AC${"0".repeat(32)}`,
      authToken: "bench",
      from: "+15005550006",
    }),
    message: TEXT,
    reply: { status: 201, body: { sid: `SM${"0".repeat(32)}`, status: "queued" } },
  },
  {
    name: "fcm",
    address: "push_token",
    channel: ({ url }) => ({ baseUrl: url, projectId: "bench", accessToken: "bench", rate: UNREACHED_RATE }),
    message: { title: TITLE, ...TEXT },
    reply: { body: { name: "projects/bench/messages/1" } },
  },
  {
    name: "line",
    address: "line_user_id",
    channel: ({ url }) => ({ baseUrl: url, accessToken: "bench", rate: UNREACHED_RATE }),
    message: TEXT,
    reply: { body: { sentMessages: [{ id: "1" }] } },
  },
  {
    name: "slack",
    channel: ({ url }) => ({
      baseUrl: url,
      token: "xoxb-bench",
      channel: "C0123456789",
      rate: UNREACHED_RATE,
    }),
    message: TEXT,
    reply: { body: { ok: true, ts: "1900000000.000100" } },
  },
  { name: "smtp", protocol: "smtp", channel: ({ url }) => ({ url, from: SENDER }), message: MAIL },
  { name: "nodemailer", protocol: "smtp", bare: peer("nodemailer", { stateless: true }) },
];

export async function run(bench) {
  const { members = 30_000, rounds = 3 } = bench.options;
  const channels = bench.pick(CHANNELS);
  const results = await interleave(channels, rounds, (entry) =>
    bench.scope(() => trial(bench, entry, members)),
  );

  const rows = channels.map(({ name, protocol }) => {
    const result = results.get(name);
    const against = protocol === "smtp" ? "nodemailer" : "webhook";
    const yardstick = against !== name && results.get(against);
    return { name, ...result, ...(yardstick && { against, ratio: result.perSecond / yardstick.perSecond }) };
  });
  return [
    {
      title: `channels: ${members} members on PostgreSQL, median of ${rounds}`,
      columns: {
        name: "Channel",
        perSecond: "Per second",
        cpuMicros: "CPU µs each",
        peakMiB: "Peak RSS MiB",
        ratio: ["Ratio", 2],
        against: "To",
      },
      rows,
      notes: [
        `${HTTP_IN_FLIGHT} in flight over HTTP and ${SMTP_CONNECTIONS} connections over SMTP, without TLS.`,
        "resend-layout posts 100 mails with a layout in each request. The others post one message.",
        "nodemailer is a bare pool that sends the same mail and stores nothing.",
      ],
    },
  ];
}

async function trial(bench, { name, protocol, address, reply, channel, message, bare }, members) {
  const audience = await bench.audience(members, address && [address]);
  const sink = await bench.sink({ members, protocol, reply });
  const inFlight = protocol === "smtp" ? SMTP_CONNECTIONS : HTTP_IN_FLIGHT;

  let args;
  if (bare) {
    args = (await bare.prepare(bench, { audience, members, sink, inFlight })).send;
  } else {
    const settings = { type: name, ...channel(sink), concurrency: inFlight };
    const project = await writeProject(bench, {
      database: await bench.database(),
      channel: settings,
      message,
    });
    args = project.send(audience);
  }
  const cost = await bench.run(args);
  await sink.assertEveryoneOnce(name);
  return throughput(members, cost);
}
