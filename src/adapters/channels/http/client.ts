import type { ChannelContext } from "../../../domain/channels/channel.ts";

export interface HttpRequest {
  method: "GET" | "POST";
  /** With the query, if there is one. */
  path: string;
  /** A flat list: name, value, name, value. */
  headers: string[];
  body: string | null;
}

export interface HttpReply {
  readonly kind: "reply";
  readonly status: number;
  /** `name` is in lower case. */
  header(name: string): string | undefined;
  /** Empty if the body broke off, came too late or was too large. */
  text(): string;
  /** Tells such a body from one that really was empty. */
  readonly cutOff?: boolean;
}

/** An exchange that ended before a status arrived. */
export interface HttpFailure {
  readonly kind: "failure";
  /** False only if it is certain that no byte of the request left this process. */
  readonly written: boolean;
  /** Such as "ECONNREFUSED" or "timeout". Never a URL, which may hold a secret. */
  readonly code: string;
}

export type HttpResult = HttpReply | HttpFailure;
export type OnResult = (result: HttpResult) => void;

/**
 * Gets a result for each request, in the order of arrival. `spreadMs` is the time from the first reply to the last.
 * It is infinite if the exchange broke off.
 */
export type OnResults = (results: HttpResult[], spreadMs: number) => void;

/** Talks to one origin. It sends a request at most once, and follows no redirect. */
export interface HttpClient {
  /** Never rejects. Resolves within `timeoutMs`, which by default is the context's. */
  exchange(request: HttpRequest, timeoutMs?: number): Promise<HttpResult>;
  /** The same with a callback, which is quicker. It is called once, and never before this returns. */
  dispatch?(request: HttpRequest, onResult: OnResult): void;
  /** Only if it was opened with a `pipelineDepth`. */
  readonly pipelining?: PipeliningClient | undefined;
  close(): Promise<void>;
}

export interface PipeliningClient extends Pick<HttpClient, "exchange"> {
  readonly context: ChannelContext;
  dispatch(request: HttpRequest, onResult: OnResult, timeoutMs: number): void;
  /** Whether a connection is free that the server is known to keep open. */
  canPipeline(): boolean;
  /** Writes the requests to that connection, without waiting for a reply in between. */
  pipeline(requests: readonly HttpRequest[], onResults: OnResults, timeoutMs: number): void;
}

/** Firewalls in front of some providers, Resend among them, refuse a request without one. */
export const USER_AGENT = ["user-agent", "ichido"];

export function jsonHeaders(token?: string): string[] {
  const common = ["content-type", "application/json; charset=utf-8", ...USER_AGENT];
  return token === undefined ? common : ["authorization", `Bearer ${token}`, ...common];
}

export interface HttpContext extends ChannelContext {
  /** The largest body that is read. By default 64 KiB. */
  mostReplyBytes?: number | undefined;
  /** Set it only for a provider that ignores a repeat, and whose acceptance says nothing about the message. */
  pipelineDepth?: number | undefined;
}

export type OpenHttpClient = (origin: string, context: HttpContext) => Promise<HttpClient>;
