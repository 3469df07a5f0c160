import { hash } from "node:crypto";
import type { OAuth2Client } from "google-auth-library";
import { bearerToken } from "../../support/credentials.ts";
import { IchidoError, messageOf } from "../../support/errors.ts";
import { memoize } from "../../support/memoize.ts";
import type { GoogleSettings } from "./settings.ts";

const ISSUERS = ["https://accounts.google.com", "accounts.google.com"];
const KEYS_TIMEOUT_MS = 5000;

/** A client keeps Google's keys for as long as their Cache-Control allows. */
const clients = new WeakMap<GoogleSettings, Promise<OAuth2Client>>();
/**
 * Pub/Sub uses a token for up to an hour, and checking its signature is a third of the work of a push. So a good token
 * is remembered by its digest, until it expires or the keys are fetched anew.
 */
const goodTokens = new WeakMap<object, (digest: string) => { expiresAt?: number }>();

/**
 * Whether a request carries an OIDC token that Google signed for one of `google.callers`.
 * Throws an "unavailable" error if Google's keys cannot be fetched.
 */
export async function verifyGoogleCaller(config: GoogleSettings, request: Request): Promise<boolean> {
  const callers = config.google?.callers;
  const token = bearerToken(request.headers.get("authorization"));
  if (!callers || !token) return false;

  const client = await clientFor(config);
  const { certs } = await client.getFederatedSignonCertsAsync().catch((error) => {
    throw new IchidoError("unavailable", `Google's signing keys are out of reach: ${messageOf(error)}`);
  });
  const remembered = goodTokens.get(certs) ?? memoize((): { expiresAt?: number } => ({}));
  goodTokens.set(certs, remembered);
  const known = remembered(hash("sha256", token));
  if (Date.now() < (known.expiresAt ?? 0)) return true;

  // The library's reasons for refusing a token quote it, so they are not passed on.
  const claims = await client.verifySignedJwtWithCertsAsync(token, certs, callers.audience, ISSUERS).then(
    (ticket) => ticket.getPayload(),
    () => undefined,
  );
  if (claims?.email_verified !== true || !callers.serviceAccounts.includes(claims.email ?? "")) return false;
  known.expiresAt = claims.exp * 1000;
  return true;
}

function clientFor(config: GoogleSettings): Promise<OAuth2Client> {
  const keys = config.google?.endpoints.keys;
  const client =
    clients.get(config) ??
    import("google-auth-library").then(
      ({ OAuth2Client }) =>
        new OAuth2Client({
          endpoints: keys ? { oauth2FederatedSignonPemCertsUrl: keys } : {},
          transporterOptions: { timeout: KEYS_TIMEOUT_MS },
        }),
    );
  clients.set(config, client);
  return client;
}
