import { type ErasureState, findErased } from "../../domain/consent/erasure.ts";
import type { AudienceRow, BadRow, GoodRow } from "../../domain/members/audience.ts";
import type { PipelineContext } from "../context.ts";
import { erasedBadRows } from "../erase/erased-rows.ts";
import { scrubAudience } from "../erase/scrub-audience.ts";

/** Keeps erased members out of an audience while it is staged. */
export class ErasureScreen {
  readonly #context: PipelineContext;
  readonly #state: ErasureState;
  /** Some id looks like an erased one. Only the whole audience shows whether it holds both. */
  #sawLookAlike = false;

  constructor(context: PipelineContext, state: ErasureState) {
    this.#context = context;
    this.#state = state;
  }

  /** The rows that must not be stored, each with its member's id, or null for a bad row that only may be theirs. */
  async erasedAmong(rows: readonly AudienceRow[]): Promise<Map<AudienceRow, string | null>> {
    if (this.#state.version === 0) return new Map();
    const good = rows.filter((row): row is GoodRow => "member" in row);
    const bad = rows.filter((row): row is BadRow => !("member" in row));
    const found: Map<AudienceRow, string | null> = await erasedBadRows(this.#context, this.#state, bad);
    const ids = good.map(({ member }) => member.member_id);
    const rowAt = (position: number): GoodRow => good[position] as GoodRow;
    for (const [at, lookAlikes] of await findErased(
      this.#context.ledger,
      this.#state,
      ids,
      (at) => rowAt(at).member,
    )) {
      if (lookAlikes.length > 0) this.#sawLookAlike = true;
      else found.set(rowAt(at), ids[at] as string);
    }
    return found;
  }

  /**
   * Call it once every page is written. An erasure that comes later finds those pages itself. Returns a state in which
   * the audience holds no erased member.
   */
  async finish(audienceId: string): Promise<ErasureState> {
    const state = await this.#context.ledger.erasures.state();
    if (this.#sawLookAlike || state.version !== this.#state.version)
      await scrubAudience(this.#context, audienceId, state);
    return state;
  }
}
