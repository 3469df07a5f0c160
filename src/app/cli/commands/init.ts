import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { builtInChannelTypes } from "../../../adapters/channels/registry.ts";
import { IchidoError, messageOf } from "../../../support/errors.ts";
import { configJsonSchema } from "../../config/schema.ts";
import type { ProjectOptions } from "../define.ts";
import { EXIT } from "../exit.ts";
import { writeWholeFile } from "../whole-output.ts";

const starterConfig = (timezone: string): string => `# yaml-language-server: $schema=./ichido.schema.json
timezone: ${timezone}
retention: 400d   # members' names and addresses are dropped this long after their last use
# database: \${DATABASE_URL}   # PostgreSQL, for production. Without it the ledger lives in .ichido/

channels:
  push:
    type: webhook
    url: http://127.0.0.1:8025/send   # your own endpoint
    # dedupesFor: 24h                 # only if it honours Idempotency-Key

campaigns:
  birthday:
    once: year
    coupon:
      currency: JPY
      amount: { by: rank, values: { gold: 1000, silver: 500 }, default: 300 }
      validFor: 30d
    messages:
      - channel: push
        title: Happy birthday
        body: "{{ name }}, here is {{ coupon.amount | money }} off: {{ coupon.code }}"
`;

const STARTER_AUDIENCE = `member_id,name,email,rank
00101,Aiko,aiko@example.com,gold
00102,Ben,ben@example.com,silver
00103,Chie,chie@example.com,regular
`;

export async function run(folder: string, flags: ProjectOptions): Promise<number> {
  const config = flags.config ?? join(folder, "ichido.yaml");
  if (existsSync(config)) throw new IchidoError("usage", `${config} already exists, and was left as it is.`);
  const beside = (name: string): string => join(dirname(config), name);
  const files = [
    [beside("ichido.schema.json"), `${JSON.stringify(configJsonSchema(builtInChannelTypes), null, 2)}\n`],
    [beside("members.csv"), STARTER_AUDIENCE],
    // Last, so that `init` can run again after a write has failed.
    [config, starterConfig(Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC")],
  ] as const;

  await mkdir(dirname(config), { recursive: true });
  for (const [file, text] of files) {
    const kept = existsSync(file);
    if (!kept) {
      await writeWholeFile(file, text, { flag: "wx" }).catch((cause) => {
        const problem = `${file} could not be written (${messageOf(cause)}). Mend that, and run init again.`;
        throw new IchidoError("unavailable", problem, { cause });
      });
    }
    console.log(`${kept ? "Kept" : "Wrote"} ${file}`);
  }
  console.log(`
Point the channel at your endpoint, then, in that folder:
  ichido check
  ichido send birthday --audience members.csv --period ${new Date().getFullYear()}`);
  return EXIT.done;
}
