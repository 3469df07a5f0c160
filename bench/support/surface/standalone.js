import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { lacksPstest, startPstest, subscriptionNamed } from "../../../test/support/google/pstest.js";
import { memberId } from "../audience.js";
import { PERIOD } from "../birthday.js";
import { webhook, writeProject } from "../project.js";

const deadLetters = {
  bulk: true,
  lacks: lacksPstest,
  before: publishDeadLetters,
  args: (scene) => ["--limit", String(scene.members)],
};

/** Commands that need no ledger, or another than the scene's. A `before` gives each the project that it needs. */
export const STANDALONE = [
  { name: "check", fixed: true, did: ({ campaigns }) => campaigns.length === 2 },
  {
    name: "test",
    fixed: true,
    args: ({ campaign, member }) => [campaign, "--to", member, "--field", "name=陽菜"],
    did: ([{ outcome }]) => outcome.kind === "accepted",
  },
  { name: "demo --no-serve", fixed: true, text: true, did: (text) => /duplicates +0\n/.test(text) },
  {
    name: "drill --members 1000 --kills 1",
    fixed: true,
    did: ({ channels }) => channels.deduplicating.received === 1000,
  },
  {
    name: "migrate --from-embedded",
    bulk: true,
    before: fillEmbeddedLedger,
    did: ({ moved }, { members }) => moved.rows.grants === members,
  },
  { name: "dead-letters list", ...deadLetters, did: (all, scene) => all.length === scene.members },
  {
    name: "dead-letters replay",
    ...deadLetters,
    did: (all, scene) => all.filter(({ outcome }) => outcome === "issued").length === scene.members,
  },
  {
    name: "init",
    fixed: true,
    text: true,
    before: ({ project }) => rm(project.config),
    did: (_, { project }) => existsSync(project.config),
  },
];

async function fillEmbeddedLedger(scene) {
  const { bench, folder } = scene;
  const channel = webhook(scene.sink);
  const embedded = await writeProject(bench, { folder, channel });
  await bench.run([...embedded.send(scene.audience), "--detach"]);
  scene.project = await writeProject(bench, { folder, channel, database: await bench.database() });
}

async function publishDeadLetters(scene) {
  const { bench, campaign } = scene;
  const pubsub = await startPstest(["events", "dead"]);
  bench.defer(pubsub.stop);
  const events = Array.from({ length: scene.members }, (_, number) => ({
    campaign,
    period: PERIOD,
    member_id: memberId(number),
    name: "蓮",
  }));
  await pubsub.publish("dead", events, { CloudPubSubDeadLetterSourceSubscription: "events" });
  scene.env = pubsub.env;
  scene.project = await writeProject(bench, {
    channel: webhook(scene.sink),
    database: await bench.database(),
    subscriptions: [{ name: subscriptionNamed("events") }],
    google: { project: "shop", deadLetters: { subscription: subscriptionNamed("dead") } },
  });
}
