-- Gives imported grants what happened to them in the earlier system. Those that come without an id were admitted in
-- this transaction, so they are the last of their cohort.
create function ichido.import_pasts(cohort int, pasts json) returns void
language plpgsql set enable_seqscan = off set enable_hashjoin = off set enable_mergejoin = off
set jit = off set plan_cache_mode = force_generic_plan as $$
declare
  next_id bigint := (select first_grant_id + grants from ichido.cohorts where id = cohort);
begin
  update ichido.grants g
  set admitted_at = ichido.to_time(p."admittedAt"), reissued_at = ichido.to_time(p."reissuedAt"),
    order_id = p."orderId", discount = p.discount
  from json_to_recordset(pasts) as p (
    id bigint, "fromLast" int, "admittedAt" float8, "reissuedAt" float8, "orderId" text, discount bigint
  )
  where g.id between coalesce(p.id, next_id - p."fromLast") and coalesce(p.id, next_id - p."fromLast");

  with logged as (
    insert into ichido.coupon_events (grant_id, at, kind, code, order_id, note)
    select coalesce(p.id, next_id - p."fromLast"), ichido.to_time(e.at), e.kind, e.code, e.order_id, e.note
    from json_to_recordset(pasts) as p (id bigint, "fromLast" int, events json),
      rows from (json_to_recordset(p.events) as (at float8, kind text, code text, "orderId" text, note text))
        with ordinality as e (at, kind, code, order_id, note, position)
    order by 1, e.position
    returning grant_id, kind
  )
  insert into ichido.coupon_tallies as tally
  select ichido.cohort_of(g.id), coalesce(g.variant, ''), 'replaced', 'infinity', pg_backend_pid() % 16, count(*),
    coalesce(sum(g.amount), 0), 0
  from logged join ichido.grants g on g.id between logged.grant_id and logged.grant_id
  where logged.kind = 'reissued'
  group by 1, 2 order by 1, 2
  on conflict (cohort_id, variant, state, expires_at, shard) do update
    set count = tally.count + excluded.count, amount = tally.amount + excluded.amount;
end $$;
