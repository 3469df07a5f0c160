import type { PGlite } from "@electric-sql/pglite";

const INTERVAL_MS = 1000;
/** Bounds the log on disk, and the time that recovery takes after a crash. */
const CHECKPOINT_BYTES = 128 * 2 ** 20;

/** Autovacuum's rules with higher thresholds, because here every client waits while a task runs. */
const MAINTENANCE_TASKS = `
  with tables as (
    select oid::regclass as name, greatest(reltuples, 0) as size,
      pg_stat_get_dead_tuples(oid) as dead, pg_stat_get_mod_since_analyze(oid) as changed,
      age(relfrozenxid) > 150000000 as aged,
      (select jsonb_object_agg(option_name, option_value) from pg_options_to_table(reloptions)) as options
    from pg_class where relkind = 'r' and relpersistence <> 't'
  )
  select 'vacuum ' || name as task from tables
  where aged or ($1 and dead > 0) or dead > coalesce((options ->> 'autovacuum_vacuum_threshold')::int, 1000)
    + coalesce((options ->> 'autovacuum_vacuum_scale_factor')::float8, 0.2) * size
  union all
  select 'analyze ' || name from tables where changed > 500 + 0.5 * size and name <> 'pg_statistic'::regclass
  union all
  select 'checkpoint' from pg_control_checkpoint() where pg_current_wal_lsn() - redo_lsn > ${CHECKPOINT_BYTES}`;

/** Does the work of PostgreSQL's background processes, which PGlite lacks. */
export class Upkeep {
  readonly #backend: PGlite;
  readonly #warn: (text: string) => void;
  #due = 0;

  constructor(backend: PGlite, warn: (text: string) => void) {
    this.#backend = backend;
    this.#warn = warn;
  }

  async betweenTransactions(): Promise<void> {
    if (performance.now() < this.#due) return;
    await this.#runTasks(false);
    this.#due = performance.now() + INTERVAL_MS;
  }

  /** PGlite forgets its counts of dead rows on closing, so brief processes would never reach a threshold. */
  beforeClosing(): Promise<void> {
    return this.#runTasks(true);
  }

  async #runTasks(anyDeadRow: boolean): Promise<void> {
    await this.#backend.exec("select pg_stat_force_next_flush()");
    for (const { task } of (await this.#backend.query<{ task: string }>(MAINTENANCE_TASKS, [anyDeadRow]))
      .rows) {
      await this.#backend
        .exec(task)
        .catch((error) => this.#warn(`The embedded ledger could not ${task}: ${error.message}`));
    }
  }
}
