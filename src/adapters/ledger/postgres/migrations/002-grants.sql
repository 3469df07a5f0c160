-- Ichido's times are milliseconds since the epoch; the ledger stores them as timestamps.
create function ichido.to_time(ms float8) returns timestamptz
  language sql immutable return to_timestamp(ms / 1000);
create function ichido.to_ms(at timestamptz) returns float8
  language sql stable return round(date_part('epoch', at) * 1000);

-- What a config edit may not change. Admission locks this row, one batch at a time.
create table ichido.campaigns (
  id int generated always as identity primary key,
  name text collate "C" not null unique,
  grain text not null,
  message_ids text[] not null
);

create table ichido.snapshots (
  id int generated always as identity primary key,
  campaign_id int not null references ichido.campaigns,
  digest bytea not null,
  -- Text, because jsonb would reorder keys and so change a payload's bytes.
  body text not null,
  created_at timestamptz not null default now(),
  unique (campaign_id, digest)
);

-- The grants of one campaign and period. Their ids run on from first_grant_id without gaps,
-- so a cohort is read as ranges of a primary key and needs no index of its own.
create table ichido.cohorts (
  id int generated always as identity primary key,
  campaign_id int not null references ichido.campaigns,
  period text collate "C" not null,
  first_grant_id bigint not null generated always as (id * 1000000000::bigint) stored,
  grants int not null default 0 check (grants <= 1000000000),
  coupons int not null default 0,
  amount bigint not null default 0,
  currency text,
  unique (campaign_id, period)
) with (fillfactor = 50);

create function ichido.cohort_of(grant_id bigint) returns int
  language sql immutable return grant_id / 1000000000;

create table ichido.runs (
  id int generated always as identity primary key,
  cohort_id int not null references ichido.cohorts,
  -- Of the audience's content: launching the same one again resumes this run.
  digest text not null,
  source text not null,
  members int not null,
  invalid_rows int not null,
  admitted int not null default 0,
  next_page int not null default 0,
  started_at timestamptz not null,
  sealed_at timestamptz,
  cancelled_at timestamptz,
  unique (cohort_id, digest)
) with (fillfactor = 50);

-- No foreign keys here or on deliveries: each would cost about as much as the insert itself.
create table ichido.grants (
  id bigint primary key,
  admitted_at timestamptz not null,
  expires_at timestamptz,
  amount bigint,
  campaign_id int not null,
  snapshot_id int not null,
  run_id int,
  member_id text collate "C" not null,
  period text collate "C" not null,
  -- The member's fields, as JSON.
  member text not null,
  variant text collate "C",
  erased_at timestamptz,
  -- A grant has room for one coupon, so it never has two. A reminder points to another's instead.
  code text collate "C",
  currency text,
  percent smallint,
  min_spend bigint,
  closed text collate "C" check (closed in ('redeemed', 'void')),
  order_id text,
  discount bigint,
  reissued_at timestamptz,
  coupon_grant_id bigint,
  constraint once unique (campaign_id, member_id, period)
);

-- Stored codes are ASCII without spaces, so this agrees with codeKey() on them.
create function ichido.code_key(code text) returns text
  language sql immutable return upper(replace(code collate "C", '-', ''));
create unique index codes on ichido.grants (ichido.code_key(code));

-- What most coupons lack, as one JSON value: each column in a result costs time for every row.
create function ichido.coupon_extras(g ichido.grants) returns json language sql stable
  return case when g.percent is not null or g.min_spend is not null or g.closed is not null or g.reissued_at is not null
    then json_strip_nulls(json_build_object(
      'percent', g.percent, 'minSpend', g.min_spend, 'closed', g.closed, 'reissuedAt', ichido.to_ms(g.reissued_at)
    )) end;

-- Each grant with the coupon that its messages tell of.
create view ichido.granted as
  select g.id, g.admitted_at, g.period, g.member, g.variant, g.erased_at is not null as erased,
    g.coupon_grant_id as of_grant,
    coalesce(g.code, other.code) as code,
    coalesce(g.amount, other.amount) as amount,
    coalesce(g.currency, other.currency) as currency,
    ichido.to_ms(coalesce(g.expires_at, other.expires_at)) as expires_at,
    case when other.id is null then ichido.coupon_extras(g) else other.extras end as extras
  from ichido.grants g
    left join lateral (
      select o.id, o.code, o.amount, o.currency, o.expires_at, ichido.coupon_extras(o) as extras
      from ichido.grants o where g.coupon_grant_id is not null and o.id = g.coupon_grant_id limit 1
    ) other on true;

-- The facts that admission is decided on. With `writing` it takes the campaign's lock first.
create function ichido.admission_facts(
  campaign text, cohort_period text, run int, page int, is_urgent boolean, writing boolean,
  member_ids text[], periods text[]
) returns table (cohort_id int, spent float8, currency text, cancelled boolean, already_admitted int[])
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

  -- Under `once: event` each period is one order or the like, so the budget spans them all.
  select coalesce(sum(c.amount), 0), min(c.currency) into spent, currency
  from ichido.cohorts c
  where c.campaign_id = pinned.id and (c.period = cohort_period or pinned.grain = 'event');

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

  already_admitted := array(
    select candidate.position - 1
    from unnest(member_ids, periods) with ordinality as candidate (member_id, period, position),
      lateral (
        select from ichido.grants g
        where g.campaign_id = pinned.id and g.member_id = candidate.member_id and g.period = candidate.period
        limit 1
      ) as existing
  );
  return next;
end $$;
