import { hash, timingSafeEqual } from "node:crypto";
import { bearerToken } from "../../../support/credentials.ts";
import type { ApiKey, Role } from "../../config/api-keys.ts";
import { Problem } from "../problem.ts";

export interface Caller {
  name: string;
  role: Role;
}

/** Digests are all one length, so comparing them says nothing of a key's. */
const digestOf = (key: string): Buffer => hash("sha256", key, "buffer");

/** Finds who sent an Authorization header, in a time that does not depend on how near a guess is. */
export function authenticator(keys: readonly ApiKey[]): (authorization: string | undefined) => Caller {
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

export function forbidden({ role }: Caller, needed: readonly Role[]): Problem {
  return new Problem(
    403,
    "forbidden",
    `This key's role is ${role}; the request needs ${needed.join(" or ")}.`,
  );
}

function unauthorized(detail: string): Problem {
  return new Problem(401, "unauthorized", detail, {
    headers: { "www-authenticate": 'Bearer realm="ichido"' },
  });
}
