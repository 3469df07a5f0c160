import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { stringify } from "yaml";
import { birthdayShop } from "../support/project.js";
import { scratchDatabase } from "../support/scratch.js";
import { startSmtpServer } from "../support/smtp-server.js";
import { replayDockerfile } from "./dockerfile.js";
import { mount, runIchido, startContainer } from "./ichido.js";
import { complaintOf, outputOf, ROOT, read, start, startTool } from "./tools.js";

const compose = (cwd) =>
  startTool("docker-compose", ["config", "--format", "json"], {
    cwd,
    env: { ICHIDO_API_KEY: "admin-key-for-tests" },
  });

let image;
beforeAll(async () => {
  const folder = mkdtempSync(join(tmpdir(), "ichido-image-"));
  const remove = () => rmSync(folder, { recursive: true });
  image = await replayDockerfile(folder).catch((error) => {
    remove();
    throw error;
  });
  return remove;
});

test("the image runs node directly, not as root, and holds no sources or build tools", () => {
  expect(image).toMatchObject({ command: ["node", expect.any(String)], user: "1000:1000", port: "8080" });
  const held = ["dist", "src", "node_modules/pg", "node_modules/typescript"].filter((path) =>
    existsSync(join(image.root, "app", path)),
  );
  expect(held).toEqual(["dist", "node_modules/pg"]);
});

test("the image refuses the embedded ledger", async () => {
  const cwd = mount({ "ichido.yaml": stringify(birthdayShop("http://127.0.0.1:1")) });
  const refusal = await complaintOf(start("node", [image.command[1], "check"], { cwd, env: image.env }));
  expect(refusal).toContain("database");
});

test("the Compose project starts in the image, answers its probes, sends its mail and stops on SIGTERM", async () => {
  const { services } = JSON.parse(await outputOf(compose(join(ROOT, "deploy/compose"))));
  const { environment, volumes, healthcheck } = services.ichido;
  cpSync(volumes[0].source, join(image.root, volumes[0].target), { recursive: true });
  const mail = await startSmtpServer();
  const env = { ...image.env, ...environment, DATABASE_URL: await scratchDatabase(), SMTP_URL: mail.url };
  const { entrypoint, command: script } = services["create-ledger"];
  const firstStart = mount({});
  const createLedger = (DATABASE_URL) =>
    runIchido([script[0].replaceAll("/var/tmp", firstStart)], {
      ...image,
      command: entrypoint,
      env: { ...env, DATABASE_URL, PATH: `${join(image.root, "usr/local/bin")}:${process.env.PATH}` },
    });
  expect(await createLedger(env.DATABASE_URL)).toContain("up to date");
  expect(await createLedger(await scratchDatabase())).toBe("");
  const container = await startContainer(image.args, { ...image, env });

  expect(await container.statusOf("/health/live")).toBe(200);
  const [, program, ...probe] = healthcheck.test.map((word) =>
    word.replace("http://127.0.0.1:8080", container.url),
  );
  await outputOf(start(program, probe));

  const command = [join(image.root, "usr/local/bin/ichido")];
  await runIchido(["send", "birthday", "--audience", "members.csv", "--period", "2027"], {
    ...image,
    env,
    command,
  });
  expect(mail.mails).toHaveLength(3);
  await container.stop();
});

test("Compose fails on a misspelt field", async () => {
  const text = read("deploy/compose/compose.yaml").replace("stop_grace_period", "stop_grace_periods");
  expect(await complaintOf(compose(mount({ "compose.yaml": text })))).toContain("stop_grace_periods");
});
