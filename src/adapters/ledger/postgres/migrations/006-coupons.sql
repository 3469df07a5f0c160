-- What happened to coupons after they were issued.
create table ichido.coupon_events (
  grant_id bigint not null,
  id bigint generated always as identity,
  at timestamptz not null,
  kind text not null,
  code text collate "C" not null,
  order_id text,
  note text,
  primary key (grant_id, id)
);
create index replaced_codes on ichido.coupon_events (ichido.code_key(code)) where kind = 'reissued';

-- Counts and sums, so that a report never scans grants. Expiry comes with time, so it is part of the key.
create table ichido.coupon_tallies (
  cohort_id int not null,
  variant text collate "C" not null,
  state text collate "C" not null,
  expires_at timestamptz not null,
  shard smallint not null,
  count bigint not null,
  amount bigint not null,
  discount bigint not null,
  primary key (cohort_id, variant, state, expires_at, shard)
) with (fillfactor = 50);

create function ichido.follow_grants() returns trigger language plpgsql as $$
declare
  moves ichido.coupon_tallies[];
begin
  moves := array(
    select (ichido.cohort_of(min(id)), variant, case when code is null then 'none' else coalesce(closed, 'open') end,
      expires_at, 0, count(*), sum(amount), sum(discount))::ichido.coupon_tallies
    from new_rows
    group by ichido.cohort_of(id), variant, case when code is null then 'none' else coalesce(closed, 'open') end, expires_at
  );
  if tg_op = 'UPDATE' then
    moves := moves || array(
      select (ichido.cohort_of(id), variant, case when code is null then 'none' else coalesce(closed, 'open') end,
        expires_at, 0, -1, -amount, -discount)::ichido.coupon_tallies
      from old_rows
    ) || array(
      select (ichido.cohort_of(id), variant, 'replaced', null, 0, 1, amount, 0)::ichido.coupon_tallies
      from old_rows where code in (select code from old_rows except select code from new_rows)
    );
  end if;

  insert into ichido.coupon_tallies as tally
  select cohort_id, coalesce(variant, ''), state, coalesce(case when state = 'open' then expires_at end, 'infinity'),
    pg_backend_pid() % 16, sum(count), coalesce(sum(amount), 0), coalesce(sum(discount), 0)
  from unnest(moves)
  group by 1, 2, 3, 4
  order by 1, 2, 3, 4
  on conflict (cohort_id, variant, state, expires_at, shard) do update
    set count = tally.count + excluded.count, amount = tally.amount + excluded.amount,
      discount = tally.discount + excluded.discount;
  return null;
end $$;

create trigger follow_inserts after insert on ichido.grants
  referencing new table as new_rows
  for each statement execute function ichido.follow_grants();
create trigger follow_updates after update on ichido.grants
  referencing old table as old_rows new table as new_rows
  for each statement execute function ichido.follow_grants();

create function ichido.change_coupons(changes json) returns void
language plpgsql set enable_seqscan = off set enable_hashjoin = off set enable_mergejoin = off
set jit = off set plan_cache_mode = force_generic_plan as $$
begin
  with change as (
    select * from json_to_recordset(changes) as c (
      id bigint, code text, closed text, "expiresAt" float8, "reissuedAt" float8, "orderId" text, discount bigint, event json
    )
  ), logged as (
    insert into ichido.coupon_events (grant_id, at, kind, code, order_id, note)
    select c.id, ichido.to_time(e.at), e.kind, e.code, e."orderId", e.note
    from change c, json_to_record(c.event) as e (at float8, kind text, code text, "orderId" text, note text)
  )
  update ichido.grants g
  set code = c.code, closed = c.closed, expires_at = ichido.to_time(c."expiresAt"),
    reissued_at = ichido.to_time(c."reissuedAt"), order_id = c."orderId", discount = c.discount
  from change c where g.id between c.id and c.id;
end $$;
