import { addOptOut, type ConsentReport, removeOptOut } from "../../../operations/consent/consent.ts";
import type { ProjectOptions } from "../define.ts";
import { EXIT } from "../exit.ts";
import { plural, print } from "../print.ts";
import { inProject } from "../project.ts";
import { describeOptOut } from "../views/opt-out.ts";

interface OptOutFlags extends ProjectOptions {
  channel?: string;
  reason?: string;
  suppressed?: boolean;
}

export async function runAdd(memberId: string, flags: OptOutFlags): Promise<number> {
  print(
    flags,
    await inProject(flags, (context) => addOptOut(context, { ...flags, memberId, source: "command line" })),
    describe,
  );
  return EXIT.done;
}

export async function runRemove(memberId: string, flags: OptOutFlags): Promise<number> {
  print(flags, await inProject(flags, (context) => removeOptOut(context, { ...flags, memberId })), describe);
  return EXIT.done;
}

function describe({ memberId, members, note, changed, optOuts }: ConsentReport): string[] {
  const standing = optOuts.length > 0 ? "In force:" : "None is in force.";
  const who = members.length > 1 ? plural(members.length, "member") : `Member ${JSON.stringify(memberId)}`;
  return [
    ...(note ? [note] : []),
    `${who}: ${changed ? "recorded" : "nothing changed"}. ${standing}`,
    ...optOuts.map(describeOptOut),
  ];
}
