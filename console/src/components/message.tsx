import type { ReactNode } from "react";

interface MessageProps {
  channel: string;
  /** Labels that distinguish this message from the others, such as its variant. */
  notes: readonly (string | false | null | undefined)[];
  title: string | null | undefined;
  text: string;
}

/** A message as its reader would see it. It is always plain text here. */
export function Message({ channel, notes, title, text }: MessageProps): ReactNode {
  return (
    <figure className="message">
      <figcaption>
        <span className="chip">{channel}</span>
        <span className="muted small">{notes.filter(Boolean).join(" · ")}</span>
      </figcaption>
      <blockquote>
        {title && <strong className="block">{title}</strong>}
        {text}
      </blockquote>
    </figure>
  );
}
