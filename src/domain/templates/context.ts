import { Context, Drop, type Liquid } from "liquidjs";
import { TimeLimit } from "./limits.ts";
import { Markup } from "./output.ts";

type Limiters = NonNullable<ConstructorParameters<typeof Context>[3]>;
type Path = Parameters<Context["_getFromScope"]>[1];
type Read = Parameters<Context["readProperty"]>;

/** liquidjs lets a template read anything on its own loop objects, their prototypes included. */
const LOOP_PROPERTIES = new Set<unknown>(
  "index index0 rindex rindex0 first last length name parentloop row col col0 col_first col_last".split(" "),
);

/** liquidjs knows this error by its name. A fresh one for each absent optional field would cost 6 µs. */
const MISSING = Object.assign(new Error("undefined variable"), { name: "InternalUndefinedVariableError" });

/** The state of one rendering. Null counts as missing, and only a value's own data can be read. */
export class StrictContext extends Context {
  static over(variables: object, liquid: Liquid): StrictContext {
    // As globals the variables are read-only: `increment` writes to the environment.
    const limiters = { liquid, renderLimit: new TimeLimit() } as unknown as Limiters;
    return new StrictContext(
      Object.create(null),
      liquid.options,
      { sync: true, globals: variables },
      limiters,
    );
  }

  override spawn(scope = {}): Context {
    const { opts, globals, liquid, renderLimit, memoryLimit } = this;
    return new StrictContext(scope, opts, { sync: true, globals }, { liquid, renderLimit, memoryLimit });
  }

  override _getFromScope(scope: unknown, path: Path, strict = true): unknown {
    const value = super._getFromScope(scope, path, false);
    if (strict && value === undefined) throw MISSING;
    return value;
  }

  override readProperty(owner: Read[0], key: Read[1]): unknown {
    this.renderLimit.check();
    if (owner instanceof Drop) {
      if (owner instanceof Markup) return this.readProperty(owner.plain as unknown as Read[0], key);
      if (!LOOP_PROPERTIES.has(key)) return undefined;
    }
    // A missing field called `size` is missing; liquidjs would count its neighbours instead.
    if (
      key === "size" &&
      typeof owner === "object" &&
      owner &&
      !Array.isArray(owner) &&
      !Object.hasOwn(owner, key)
    ) {
      return undefined;
    }
    return super.readProperty(owner, key) ?? undefined;
  }
}
