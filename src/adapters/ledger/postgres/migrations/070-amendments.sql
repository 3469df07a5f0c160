-- Gives grants their corrected fields and coupons. The caller holds the locks of the campaign and the grants.
create function ichido.amend_grants(changes json, now_ms float8) returns void
language plpgsql set enable_seqscan = off set enable_hashjoin = off set enable_mergejoin = off
set jit = off set plan_cache_mode = force_generic_plan as $$
begin
  with change as (
    select * from json_to_recordset(changes) as c (
      id bigint, "snapshotId" int, member text, variant text, "ofGrant" bigint,
      code text, currency text, amount bigint, "expiresAt" float8, percent smallint, "minSpend" bigint, closed text
    )
  ), added as (
    select ichido.cohort_of(c.id) as cohort_id, count(c.code) - count(g.code) as coupons,
      coalesce(sum(c.amount), 0) - coalesce(sum(g.amount), 0) as amount, min(c.currency) as currency
    from change c, lateral (select code, amount from ichido.grants where id = c.id limit 1) g
    group by 1
  ), counted as (
    update ichido.cohorts c
    set coupons = c.coupons + added.coupons, amount = c.amount + added.amount,
      currency = coalesce(c.currency, added.currency)
    from added where c.id = added.cohort_id
  )
  update ichido.grants g
  set snapshot_id = c."snapshotId", member = c.member, variant = c.variant, coupon_grant_id = c."ofGrant",
    code = c.code, currency = c.currency, amount = c.amount, expires_at = ichido.to_time(c."expiresAt"),
    percent = c.percent, min_spend = c."minSpend", closed = coalesce(g.closed, c.closed),
    -- A reminder counts from when it got its coupon, which may have been reissued since its first admission.
    admitted_at = case when g.coupon_grant_id is null and c."ofGrant" is not null
      then ichido.to_time(now_ms) else g.admitted_at end
  from change c where g.id between c.id and c.id;
end $$;
