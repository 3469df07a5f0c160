import type { ChannelContext } from "../../../domain/channels/channel.ts";
import type { Outcome } from "../../../domain/channels/outcome.ts";
import { within } from "../../../support/within.ts";

/** Gives an OAuth access token that is valid for at least two more minutes. */
export type TokenSource = () => Promise<string>;

const SCOPE = "https://www.googleapis.com/auth/firebase.messaging";
const REUSE_MS = 60_000;

/** Google's Application Default Credentials. The library keeps a token until it is about to expire. */
export async function googleTokenSource(projectId: string): Promise<TokenSource> {
  const { GoogleAuth } = await import("google-auth-library");
  const auth = new GoogleAuth({ projectId, scopes: SCOPE });
  return async () => {
    const token = await auth.getAccessToken();
    if (!token) throw new Error("Google gave no access token");
    return token;
  };
}

/** Caches a token, so that nearly every send has one without waiting. */
export class TokenCache {
  readonly #source: TokenSource;
  readonly #context: ChannelContext;
  #token = "";
  #freshUntil = Number.NEGATIVE_INFINITY;
  #renewal: Promise<string | Outcome> | undefined;

  constructor(source: TokenSource, context: ChannelContext) {
    this.#source = source;
    this.#context = context;
  }

  get current(): string | undefined {
    return this.#context.clock.elapsed() < this.#freshUntil ? this.#token : undefined;
  }

  /** A token, or why there is none, within the timeout. Callers share one request. */
  renew(): Promise<string | Outcome> {
    this.#renewal ??= this.#fetch().finally(() => {
      this.#renewal = undefined;
    });
    return this.#renewal;
  }

  async #fetch(): Promise<string | Outcome> {
    const { clock, timeoutMs } = this.#context;
    try {
      const token = await within(clock, timeoutMs, this.#source());
      if (token === undefined)
        return { kind: "retry", cause: "unreachable", detail: "no access token: timeout" };
      this.#token = token;
      this.#freshUntil = clock.elapsed() + REUSE_MS;
      return token;
    } catch (error) {
      // The message could quote the key file, so only the code is shown.
      const { code, status, name } = Object(error);
      const detail = `no access token (${status ?? code ?? name}): check GOOGLE_APPLICATION_CREDENTIALS or the service account`;
      return { kind: "retry", cause: "credentials", detail };
    }
  }
}
