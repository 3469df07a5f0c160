import { hash, timingSafeEqual } from "node:crypto";
import type { Actor } from "../../../operations/actor.ts";
import { bearerToken } from "../../../support/credentials.ts";
import type { ApiKey } from "../../config/api-keys.ts";
import type { KeyFailure } from "../../metrics/metrics.ts";
import { Problem } from "../problem.ts";

export class KeyRefused extends Problem {
  readonly reason: KeyFailure;

  constructor(reason: KeyFailure, detail: string) {
    super(401, "unauthorized", detail, { headers: { "www-authenticate": 'Bearer realm="ichido"' } });
    this.reason = reason;
  }
}

/** All digests have the same length, so comparing them does not reveal the length of a key. */
const digestOf = (key: string): Buffer => hash("sha256", key, "buffer");

/**
 * Finds the caller from an Authorization header. The comparison takes constant time, so timing reveals
 * nothing about a key.
 */
export function authenticator(keys: readonly ApiKey[]): (authorization: string | undefined) => Actor {
  const known = keys.map(({ key, name, role }) => ({ digest: digestOf(key), caller: { name, role } }));
  return (authorization) => {
    const key = bearerToken(authorization);
    if (key === undefined) throw new KeyRefused("missing", "Send a key, as Authorization: Bearer <key>.");
    const presented = digestOf(key);
    const [match] = known.filter(({ digest }) => timingSafeEqual(digest, presented));
    if (!match) throw new KeyRefused("wrong", "This key is not among the config's apiKeys.");
    return match.caller;
  };
}
