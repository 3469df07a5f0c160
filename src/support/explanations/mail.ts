import type { Wording } from "./wording.ts";

/** Mail with a layout or MJML. */
export const mail = {
  mail_one_design: () => "use only one of layout, mjml and html",
  mail_needs_body: () => "is missing; write the text of the mail",
  mail_needs_layout: () => "this is part of a layout; choose one, or remove this",
  mail_button_and_link: () => "a button needs both its words and its link",
  mail_url: () => "write a URL that starts with https://",
  mail_color: () => 'write a color such as "#b4233c", in quotes',
  mjml_invalid: ({ line, detail }: { line: number; detail: string }) => `MJML line ${line}: ${detail}`,
  mjml_unreadable: ({ detail }: { detail: string }) =>
    `this is not MJML, which has the form <mjml><mj-body>...</mj-body></mjml> (${detail})`,
  mjml_include: ({ line }: { line: number }) =>
    `MJML line ${line}: a template cannot read files; replace mj-include with the text itself`,
  mjml_lost_liquid: ({ line, liquid }: { line: number; liquid: string }) =>
    `MJML line ${line}: MJML would drop ${liquid}; move it inside an element such as mj-text`,
  mjml_too_slow: ({ seconds, megabytes }: { seconds: number; megabytes: number }) =>
    `the MJML was not compiled within ${seconds} seconds and ${megabytes} MB of memory; make it simpler`,
} satisfies Wording;
