import { hash } from "node:crypto";
import { html, raw } from "hono/html";
import type { Subscription, UnsubscribeScope } from "../../../operations/consent/unsubscribe.ts";
import { LANGUAGES, type Language, PAGE_TEXT } from "./unsubscribe-text.ts";

type Html = ReturnType<typeof html>;
type Sender = Subscription["sender"];

const STYLE = `
:root { color-scheme: light dark; font: 100%/1.6 system-ui, sans-serif; overflow-wrap: anywhere }
body { max-width: 28rem; margin: 0 auto; padding: 1rem 1.25rem 2rem }
nav { text-align: right }
h1 { font-size: 1.5rem; line-height: 1.3 }
button { width: 100%; min-height: 3rem; margin-top: .75rem; padding: .5rem 1rem; font: inherit; font-weight: 600;
  color: inherit; background: none; border: 1px solid; border-radius: .5rem; cursor: pointer }
.channel { color: #fff; background: #1d4ed8; border-color: #1d4ed8 }
small, dl, nav { font-size: .875rem }
dl { margin-top: 2rem; padding-top: .5rem; border-top: 1px solid #8886 }
dt { margin-top: .5rem; font-weight: 600 }
dd { margin: 0; white-space: pre-line }
`;

export const PAGE_HEADERS = {
  "content-security-policy":
    `default-src 'none'; style-src 'sha256-${hash("sha256", STYLE, "base64")}'; ` +
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
  // The URL is the member's credential.
  "referrer-policy": "no-referrer",
  "cache-control": "no-store",
  "x-robots-tag": "noindex",
  "x-content-type-options": "nosniff",
};

export function subscriptionPage(language: Language, { sender, field, stopped }: Subscription): Html {
  const text = PAGE_TEXT[language];
  const medium = text.media[field ?? "other"];
  // The form's URL is relative, so that it works behind a proxy that adds a path.
  const choice = (scope: UnsubscribeScope, label: string): Html =>
    html`<form method="post" action="?scope=${scope}&amp;lang=${language}"><button class="${scope}">${label}</button></form>`;
  const standing = { channel: text.stopped(medium), all: text.stoppedAll };
  const content = html`<p>${stopped ? standing[stopped] : text.ask.text}</p>
${stopped ? "" : choice("channel", text.stop(medium))}
${stopped === "all" ? "" : choice("all", text.stopAll)}
<p><small>${text.serviceMessages}</small></p>`;
  return page(language, stopped ? text.stoppedTitle : text.ask.title, content, sender);
}

export function noticePage(language: Language, notice: "invalid" | "unavailable", sender: Sender): Html {
  const { title, text } = PAGE_TEXT[language][notice];
  return page(language, title, html`<p>${text}</p>`, sender);
}

function page(language: Language, title: string, content: Html, sender: Sender): Html {
  const labels = PAGE_TEXT[language].sender;
  const translations = LANGUAGES.filter((other) => other !== language).map(
    (other) => html`<a href="?lang=${other}" lang="${other}">${PAGE_TEXT[other].name}</a>`,
  );
  const identity = (["name", "address", "contact"] as const).map(
    (part) => html`<dt>${labels[part]}</dt><dd>${sender?.[part]}</dd>`,
  );
  return html`<!doctype html>
<html lang="${language}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}${sender && ` | ${sender.name}`}</title>
<style>${raw(STYLE)}</style>
</head>
<body>
<nav>${translations}</nav>
<main>
<h1>${title}</h1>
${content}
</main>
${sender && html`<footer><dl>${identity}</dl></footer>`}
</body>
</html>
`;
}
