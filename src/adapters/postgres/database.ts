export interface QueryOptions {
  /** For the few statements whose work grows with an audience. */
  timeoutMs?: number;
}

/** Every wait has a timeout. A connection that breaks or stops answering throws an "unavailable" IchidoError. */
export interface Sql {
  query<Row>(text: string, values?: readonly unknown[], options?: QueryOptions): Promise<Row[]>;
}

/** PostgreSQL, on a server or embedded. Keeps no session state, so it works behind a transaction pooler. */
export interface Database extends Sql {
  readonly embedded: boolean;
  /** Like `query`, for a statement that is safe to repeat: it is tried again on a new connection. */
  read<Row>(text: string, values?: readonly unknown[], options?: QueryOptions): Promise<Row[]>;
  /** `work` runs again after a deadlock, so it must do nothing outside the transaction. */
  transaction<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}
