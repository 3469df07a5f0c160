import { hash, timingSafeEqual } from "node:crypto";
import type { Actor } from "../../../operations/actor.ts";
import { bearerToken } from "../../../support/credentials.ts";
import type { ApiKey } from "../../config/api-keys.ts";
import { Problem } from "../problem.ts";

/** Digests are all one length, so comparing them says nothing of a key's. */
const digestOf = (key: string): Buffer => hash("sha256", key, "buffer");

/** Finds who sent an Authorization header, in a time that does not depend on how near a guess is. */
export function authenticator(keys: readonly ApiKey[]): (authorization: string | undefined) => Actor {
  const known = keys.map(({ key, name, role }) => ({ digest: digestOf(key), caller: { name, role } }));
  return (authorization) => {
    const key = bearerToken(authorization);
    if (key === undefined) throw unauthorized("Send a key, as Authorization: Bearer <key>.");
    const presented = digestOf(key);
    const [match] = known.filter(({ digest }) => timingSafeEqual(digest, presented));
    if (!match) throw unauthorized("This key is not among the config's apiKeys.");
    return match.caller;
  };
}

function unauthorized(detail: string): Problem {
  return new Problem(401, "unauthorized", detail, {
    headers: { "www-authenticate": 'Bearer realm="ichido"' },
  });
}
