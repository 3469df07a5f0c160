import { addOptOut, type ConsentReport, removeOptOut } from "../../../operations/consent/consent.ts";
import { eraseMember } from "../../../operations/members/erase.ts";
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

export async function runErase(memberId: string, flags: ProjectOptions): Promise<number> {
  const result = await inProject(flags, (context) => eraseMember(context, { memberId }));
  print(flags, result, ({ grants, rejectedRows }) => [
    `Erased the personal data in ${plural(grants, "grant")} of member ${JSON.stringify(memberId)}.`,
    ...(rejectedRows > 0 ? [`Removed ${plural(rejectedRows, "row")} from the files of bad rows.`] : []),
  ]);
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
