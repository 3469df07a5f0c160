import type { mail } from "../../../../src/support/explanations/mail.ts";
import type { Rewording } from "../../../../src/support/explanations/wording.ts";

export const jaMail: Rewording<typeof mail> = {
  mail_one_design: () => "レイアウト、MJML、HTMLは、どれか1つだけ指定してください。",
  mail_needs_body: () => "メールの本文を入力してください。",
  mail_needs_layout: () => "この項目を使うには、レイアウトを選んでください。",
  mail_button_and_link: () => "ボタンの文言とリンク先は、両方入力してください。",
  mail_url: () => "https:// で始まるURLを入力してください。",
  mail_color: () => "色は #b4233c の形式で入力してください。",
  mjml_invalid: ({ line, detail }) => `MJMLの${line}行目に誤りがあります（${detail}）。`,
  mjml_unreadable: () =>
    "MJMLとして読み込めません。全体を <mjml><mj-body>…</mj-body></mjml> で囲んでください。",
  mjml_include: ({ line }) =>
    `MJMLの${line}行目：mj-include は使えません。読み込みたい内容を直接書いてください。`,
  mjml_lost_liquid: ({ line, liquid }) =>
    `MJMLの${line}行目：この位置の ${liquid} はメールに反映されません。mj-text などの中に移してください。`,
  mjml_too_slow: ({ seconds, megabytes }) =>
    `MJMLの変換が上限（${seconds}秒、メモリ${megabytes}MB）を超えました。内容を減らしてください。`,
};
