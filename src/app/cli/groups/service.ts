import { type Command, InvalidArgumentError, Option } from "commander";
import { lazily } from "../define.ts";

export function serviceCommands(program: Command): void {
  withAddress(program.command("serve"), 8080)
    .description("run the HTTP API, schedules and a worker")
    .action(lazily(async () => (await import("../commands/serve.ts")).runServe));

  withAddress(program.command("worker"), 0)
    .description("run a worker without the API; any number can share a ledger")
    .action(lazily(async () => (await import("../commands/serve.ts")).runWorker));
}

function withAddress(command: Command, defaultPort: number): Command {
  const port = new Option("--port <port>", "the port to listen on; 0 picks a free one");
  return command
    .addOption(port.env("PORT").default(defaultPort).argParser(portNumber))
    .option("--host <host>", "the address to listen on; 0.0.0.0 in a container", "127.0.0.1")
    .option("--metrics-port <port>", "also serve /metrics on this port, with no key", portNumber);
}

function portNumber(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("Write a number from 0 to 65535.");
}
