create type ichido.delivery_state as enum
  ('pending', 'sending', 'sent', 'unknown', 'failed', 'skipped', 'cancelled');

-- Narrow, not indexed by state, and with room on each page, so claiming and settling are HOT updates.
create table ichido.deliveries (
  grant_id bigint not null,
  updated_at timestamptz not null,
  due_at timestamptz,
  uncertain_since timestamptz,
  cohort_id int not null,
  snapshot_id int not null,
  state ichido.delivery_state not null,
  message smallint not null,
  attempts smallint not null default 0,
  urgent boolean not null,
  -- The claim that may settle this row.
  token uuid,
  channel text collate "C" not null,
  reason text collate "C",
  detail text,
  provider_id text,
  primary key (grant_id, message)
) with (fillfactor = 40);

-- Finds dead letters and unknowns. On the plain path the reason stays null, so updates stay HOT.
create index deliveries_by_reason on ichido.deliveries (reason, grant_id) where reason is not null;

-- The next three tables follow deliveries through one trigger, so no writer can forget them.

-- Where pending deliveries are found. An entry may outlive its deliveries; claiming checks the rows.
create table ichido.queue (
  id bigint generated always as identity primary key,
  due_at timestamptz not null,
  -- When these could first have been sent.
  ready_at timestamptz not null,
  cohort_id int not null,
  message smallint not null,
  -- 0: events. 1: retries, which may be racing a deduplication window. 2: the rest of a run.
  priority smallint not null,
  channel text collate "C" not null,
  grant_ids bigint[] not null
) with (fillfactor = 70, autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000);
create index queue_order on ichido.queue (channel, priority, due_at, id);

-- Counts, so that status never scans deliveries. Connections spread over shards and seldom wait.
create table ichido.tallies (
  cohort_id int not null,
  channel text collate "C" not null,
  state ichido.delivery_state not null,
  reason text collate "C" not null,
  shard smallint not null,
  count bigint not null,
  primary key (cohort_id, channel, state, reason, shard)
) with (fillfactor = 20);

-- Every step off the plain path from pending to sent.
create table ichido.history (
  grant_id bigint not null,
  id bigint generated always as identity,
  at timestamptz not null,
  state ichido.delivery_state not null,
  message smallint not null,
  channel text not null,
  reason text not null,
  detail text,
  primary key (grant_id, id)
);

create function ichido.follow_deliveries() returns trigger language plpgsql as $$
declare
  moves ichido.tallies[];
begin
  moves := array(
    select (cohort_id, channel, state, coalesce(reason, ''), 0, count(*))::ichido.tallies
    from new_rows group by cohort_id, channel, state, reason
  );

  if exists (select from unnest(moves) where state = 'pending') then
    -- 200 ids keep an entry below the size at which PostgreSQL would compress it.
    insert into ichido.queue (due_at, ready_at, cohort_id, message, priority, channel, grant_ids)
    select coalesce(due_at, '-infinity'), coalesce(due_at, min(updated_at)), cohort_id, message,
      case when urgent then 0 when due_at is not null then 1 else 2 end, channel, array_agg(grant_id)
    from new_rows
    where state = 'pending'
    group by grant_id / 200, cohort_id, message, urgent, due_at, channel
    order by grant_id / 200;
  end if;

  if tg_op = 'UPDATE' then
    if exists (select from unnest(moves) where reason <> '') then
      insert into ichido.history (grant_id, at, state, message, channel, reason, detail)
      select grant_id, updated_at, state, message, channel, reason, detail
      from new_rows
      where reason is not null and state <> 'sending';
    end if;
    moves := moves || array(
      select (cohort_id, channel, state, coalesce(reason, ''), 0, -count(*))::ichido.tallies
      from old_rows group by cohort_id, channel, state, reason
    );
  end if;

  -- One statement in key order, so two writers on a shard cannot deadlock.
  insert into ichido.tallies as tally
  select cohort_id, channel, state, reason, pg_backend_pid() % 16, sum(count)
  from unnest(moves)
  group by 1, 2, 3, 4
  order by 1, 2, 3, 4
  on conflict (cohort_id, channel, state, reason, shard) do update set count = tally.count + excluded.count;
  return null;
end $$;

create trigger follow_inserts after insert on ichido.deliveries
  referencing new table as new_rows
  for each statement execute function ichido.follow_deliveries();
create trigger follow_updates after update on ichido.deliveries
  referencing old table as old_rows new table as new_rows
  for each statement execute function ichido.follow_deliveries();

-- The hot statements are functions because their plans are then cached, even behind a pooler.
-- A plan that was made for a young table must still suit it when it is large. So their settings rule out
-- table scans, and they join by `lateral` or `between`: given `=`, the planner may walk a whole index.
-- Arrays are unnested in a select list, which unlike a from clause does not copy them first.

create function ichido.commit_admission(
  cohort int, snapshot int, run int, page int, is_urgent boolean, now_ms float8, coupon_currency text,
  member_ids text[], periods text[], members text[], codes text[], amounts bigint[], expiries float8[],
  variants text[], percents smallint[], min_spends bigint[], closings text[], coupon_grant_ids bigint[],
  grant_positions int[], messages smallint[], channels text[], states ichido.delivery_state[], reasons text[]
) returns void
language plpgsql set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
declare
  campaign int;
  first_id bigint;
  at timestamptz := ichido.to_time(now_ms);
begin
  update ichido.runs set admitted = admitted + cardinality(member_ids), next_page = greatest(next_page, page + 1)
  where id = run;

  update ichido.cohorts c
  set grants = c.grants + cardinality(member_ids),
    coupons = c.coupons + cardinality(array_remove(codes, null)),
    amount = c.amount + (select coalesce(sum(value), 0) from unnest(amounts) as value),
    currency = coalesce(c.currency, coupon_currency)
  where c.id = cohort
  returning c.campaign_id, c.first_grant_id + c.grants - cardinality(member_ids) into campaign, first_id;

  insert into ichido.grants (
    id, admitted_at, campaign_id, snapshot_id, run_id, member_id, period, member, variant,
    code, currency, amount, expires_at, percent, min_spend, closed, coupon_grant_id
  )
  select g.id, at, campaign, snapshot, run, g.member_id, g.period, g.member, g.variant,
    g.code, case when g.code is not null then coupon_currency end, g.amount, ichido.to_time(g.expiry),
    g.percent, g.min_spend, g.closed, g.coupon_grant_id
  from (
    select generate_series(first_id, first_id + cardinality(member_ids) - 1),
      unnest(member_ids), unnest(periods), unnest(members), unnest(variants), unnest(codes), unnest(amounts),
      unnest(expiries), unnest(percents), unnest(min_spends), unnest(closings), unnest(coupon_grant_ids)
  ) as g (id, member_id, period, member, variant, code, amount, expiry, percent, min_spend, closed, coupon_grant_id);

  insert into ichido.deliveries (grant_id, updated_at, cohort_id, snapshot_id, state, message, urgent, channel, reason)
  select first_id + unnest(grant_positions), at, cohort, snapshot, unnest(states), unnest(messages), is_urgent,
    unnest(channels), unnest(reasons);
end $$;

-- Writes the next states of ranges of deliveries, each only if the row still carries the given token.
create function ichido.write_deliveries(
  now_ms float8, keep_token boolean, tokens uuid[], first_ids bigint[], last_ids bigint[], messages smallint[],
  states ichido.delivery_state[], channels text[], snapshot_ids int[], attempt_counts smallint[],
  due_times float8[], uncertain_times float8[], reasons text[], details text[], provider_ids text[]
) returns int
language plpgsql set enable_seqscan = off set enable_hashjoin = off set enable_mergejoin = off
set jit = off set plan_cache_mode = force_generic_plan as $$
declare
  written int;
  at timestamptz := ichido.to_time(now_ms);
begin
  update ichido.deliveries d
  set token = case when keep_token then d.token end, updated_at = at, state = c.state, channel = c.channel,
    snapshot_id = c.snapshot_id, attempts = c.attempts, due_at = ichido.to_time(c.due_at),
    uncertain_since = ichido.to_time(c.uncertain_since), reason = c.reason, detail = c.detail,
    provider_id = c.provider_id
  from (
    select unnest(tokens), unnest(first_ids), unnest(last_ids), unnest(messages), unnest(states), unnest(channels),
      unnest(snapshot_ids), unnest(attempt_counts), unnest(due_times), unnest(uncertain_times), unnest(reasons),
      unnest(details), unnest(provider_ids)
  ) as c (token, first_id, last_id, message, state, channel, snapshot_id, attempts,
    due_at, uncertain_since, reason, detail, provider_id)
  where d.grant_id between c.first_id and c.last_id and d.message = c.message and d.token is not distinct from c.token;
  get diagnostics written = row_count;
  return written;
end $$;
