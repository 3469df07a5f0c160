import type { Command } from "commander";
import { lazily, wholeNumber, withJson } from "../define.ts";

export function proofCommands(program: Command): void {
  withJson(program.command("drill"))
    .description("kill workers in the middle of a made-up campaign, and count what arrived")
    .option("--members <count>", "how many members to send to", wholeNumber, 10_000)
    .option("--kills <count>", "how many workers to kill", wholeNumber, 5)
    .option("--database <url>", "a PostgreSQL server to make a scratch database on (default: embedded)")
    .option("--seed <number>", "where the faults fall (default: a random one)", wholeNumber)
    .action(lazily(async () => (await import("../commands/drill.ts")).run));
}
