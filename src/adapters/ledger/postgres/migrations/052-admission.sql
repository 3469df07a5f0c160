-- The facts that admission is decided on. With `writing` it takes the campaign's lock first.
create function ichido.admission_facts(
  campaign text, cohort_period text, run int, page int, is_urgent boolean, writing boolean,
  member_ids text[], periods text[],
  budget_periods text[], stranding_skips text[]
) returns table (cohort_id int, spent float8, currency text, cancelled boolean, already_admitted int[], stranded json)
language plpgsql set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
  pinned ichido.campaigns;
  cohort int;
begin
  if writing then
    select * into strict pinned from ichido.campaigns where name = campaign for no key update;
  else
    select * into pinned from ichido.campaigns where name = campaign;
  end if;

  select c.id into cohort from ichido.cohorts c where c.campaign_id = pinned.id and c.period = cohort_period;
  if writing and not found then
    insert into ichido.cohorts (campaign_id, period) values (pinned.id, cohort_period) returning id into cohort;
  end if;
  cohort_id := cohort;

  select coalesce(sum(c.amount), 0), min(c.currency) into spent, currency
  from ichido.cohorts c
  where c.campaign_id = pinned.id and (budget_periods is null or c.period = any (budget_periods));

  cancelled := not is_urgent and coalesce((
    select r.cancelled_at is not null from ichido.runs r
    where r.cohort_id = cohort and (run is null or r.id = run) order by r.id desc limit 1
  ), false);

  -- A run's members are distinct, so while the period has no grants but the run's own, a new page is all new.
  if pinned.grain <> 'event' and exists (
    select from ichido.runs r join ichido.cohorts c on c.id = r.cohort_id
    where r.id = run and r.next_page <= page and r.admitted = c.grants
  ) then
    member_ids := '{}';
    periods := '{}';
  end if;

  select coalesce(array_agg(candidate.position - 1), '{}'),
    coalesce(json_agg(json_build_object('position', candidate.position - 1, 'message', d.message, 'reason', d.reason))
      filter (where d.message is not null), '[]')
  into already_admitted, stranded
  from unnest(member_ids, periods) with ordinality as candidate (member_id, period, position)
    cross join lateral (
      select g.id from ichido.grants g
      where g.campaign_id = pinned.id and g.member_id = candidate.member_id and g.period = candidate.period
      limit 1
    ) as existing
    left join lateral (
      select message, reason from ichido.deliveries
      where grant_id = existing.id
        and case state when 'failed' then reason <> 'resolved' when 'skipped' then reason = any (stranding_skips) end
      offset 0
    ) d on true;
  return next;
end $$;

create function ichido.commit_admission(
  cohort int, snapshot int, run int, page int, is_urgent boolean, now_ms float8, coupon_currency text,
  member_ids text[], periods text[], members text[], codes text[], amounts bigint[], expiries float8[],
  variants text[], percents smallint[], min_spends bigint[], closings text[], coupon_grant_ids bigint[],
  grant_positions int[], messages smallint[], channels text[], states ichido.delivery_state[], reasons text[],
  due_times float8[], priorities smallint[]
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

  insert into ichido.deliveries (
    grant_id, updated_at, cohort_id, snapshot_id, state, message, urgent, channel, reason, due_at, priority
  )
  select first_id + unnest(grant_positions), at, cohort, snapshot, unnest(states), unnest(messages), is_urgent,
    unnest(channels), unnest(reasons), ichido.to_time(unnest(due_times)), unnest(priorities);
end $$;
