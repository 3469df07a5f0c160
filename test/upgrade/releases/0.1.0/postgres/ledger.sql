--
-- PostgreSQL database dump
--


-- Dumped from database version 15.20 (Debian 15.20-0+deb12u1)
-- Dumped by pg_dump version 15.20 (Debian 15.20-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: ichido; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA ichido;


--
-- Name: delivery_state; Type: TYPE; Schema: ichido; Owner: -
--

CREATE TYPE ichido.delivery_state AS ENUM (
    'pending',
    'sending',
    'sent',
    'unknown',
    'failed',
    'skipped',
    'cancelled'
);


--
-- Name: admission_facts(text, text, integer, integer, boolean, boolean, text[], text[]); Type: FUNCTION; Schema: ichido; Owner: -
--

CREATE FUNCTION ichido.admission_facts(campaign text, cohort_period text, run integer, page integer, is_urgent boolean, writing boolean, member_ids text[], periods text[]) RETURNS TABLE(cohort_id integer, spent double precision, currency text, cancelled boolean, already_admitted integer[])
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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


--
-- Name: change_coupons(json); Type: FUNCTION; Schema: ichido; Owner: -
--

CREATE FUNCTION ichido.change_coupons(changes json) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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


--
-- Name: claim(uuid, text, integer, double precision, integer, boolean, text, integer, text, text[], text); Type: FUNCTION; Schema: ichido; Owner: -
--

CREATE FUNCTION ichido.claim(claim_token uuid, claim_channel text, most integer, now_ms double precision, lease_ms integer, is_repeatable boolean, claim_host text, claim_pid integer, only_campaign text, only_periods text[], trial text) RETURNS TABLE(size integer, grant_ids text, members text, codes text, amounts text, message smallint, snapshot_id integer, attempts smallint, due_at double precision, uncertain_since double precision, period text, variant text, erased boolean, of_grant bigint, currency text, expires_at double precision, extras json, no_opt_outs boolean)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
#variable_conflict use_column
declare
  at timestamptz := ichido.to_time(now_ms);
  cohort_ids int[];
  entries refcursor;
  entry ichido.queue;
  taken bigint[];
  ids bigint[] := '{}';
  firsts bigint[] := '{}';
  lasts bigint[] := '{}';
  messages smallint[] := '{}';
  emptied bigint[] := '{}';
begin
  if trial is null and exists (select from ichido.holds where channel = claim_channel) then
    return;
  end if;
  if only_campaign is not null then
    cohort_ids := array(
      select c.id from ichido.cohorts c
      where c.campaign_id = (select id from ichido.campaigns where name = only_campaign)
        and c.period = any (only_periods)
    );
  end if;

  -- A cursor locks only the entries that it is asked for, leaving the rest to other workers.
  -- It reads the pauses itself: a list made earlier would lack a cohort that has been admitted since.
  if trial = 'back' then
    open entries for select * from ichido.queue q
      where q.channel = claim_channel and q.due_at <= at
        and q.cohort_id not in (select id from ichido.paused_cohorts)
        and (cohort_ids is null or q.cohort_id = any (cohort_ids))
      order by q.priority desc, q.due_at desc, q.id desc for update skip locked;
  else
    open entries for select * from ichido.queue q
      where q.channel = claim_channel and q.due_at <= at
        and q.cohort_id not in (select id from ichido.paused_cohorts)
        and (cohort_ids is null or q.cohort_id = any (cohort_ids))
      order by q.priority, q.due_at, q.id for update skip locked;
  end if;
  while cardinality(ids) < most loop
    fetch entries into entry;
    exit when not found;
    taken := entry.grant_ids[:most - cardinality(ids)];
    ids := ids || taken;
    -- Ids that run on without a gap are read as one range.
    if taken = array(select generate_series(taken[1], taken[1] + cardinality(taken) - 1)) then
      firsts := firsts || taken[1];
      lasts := lasts || taken[cardinality(taken)];
      messages := messages || entry.message;
    else
      firsts := firsts || taken;
      lasts := lasts || taken;
      messages := messages || array_fill(entry.message, array[cardinality(taken)]);
    end if;
    if cardinality(taken) = cardinality(entry.grant_ids) then
      emptied := emptied || entry.id;
    else
      update ichido.queue set grant_ids = grant_ids[cardinality(taken) + 1:] where id = entry.id;
    end if;
  end loop;
  close entries;
  if cardinality(ids) = 0 then
    return;
  end if;
  delete from ichido.queue where id = any (emptied);

  return query
    with claimed as (
      update ichido.deliveries d
      set state = 'sending', token = claim_token, updated_at = at
      from unnest(firsts, lasts, messages) as wanted (first_id, last_id, message)
      where d.grant_id between wanted.first_id and wanted.last_id and d.message = wanted.message
        and d.state = 'pending' and d.channel = claim_channel and (d.due_at is null or d.due_at <= at)
      returning d.grant_id, d.urgent, d.message, d.snapshot_id, d.attempts, d.due_at, d.uncertain_since
    )
    select count(*)::int, string_agg(grant_id::text, E'\n'), string_agg(member, E'\n'), string_agg(coalesce(code, ''), E'\n'),
      string_agg(coalesce(amount::text, ''), E'\n'),
      message, snapshot_id, attempts, ichido.to_ms(due_at), ichido.to_ms(uncertain_since),
      period, variant, erased, of_grant, currency, expires_at, extras::text::json,
      (select not exists (select from ichido.opt_outs where removed_at is null))
    from claimed, lateral (select * from ichido.granted where id = grant_id offset 0) g
    group by urgent, message, snapshot_id, attempts, due_at, uncertain_since,
      period, variant, erased, of_grant, currency, expires_at, extras::text
    order by urgent desc, due_at, min(grant_id), message;

  if found then
    insert into ichido.claims
    values (claim_token, at, clock_timestamp() + lease_ms * interval '1 ms', is_repeatable, claim_host, claim_pid, ids);
  end if;
end $$;


--
-- Name: code_key(text); Type: FUNCTION; Schema: ichido; Owner: -
--

CREATE FUNCTION ichido.code_key(code text) RETURNS text
    LANGUAGE sql IMMUTABLE
    RETURN upper(replace((code COLLATE "C"), '-'::text, ''::text));


--
-- Name: cohort_of(bigint); Type: FUNCTION; Schema: ichido; Owner: -
--

CREATE FUNCTION ichido.cohort_of(grant_id bigint) RETURNS integer
    LANGUAGE sql IMMUTABLE
    RETURN (grant_id / 1000000000);


--
-- Name: commit_admission(integer, integer, integer, integer, boolean, double precision, text, text[], text[], text[], text[], bigint[], double precision[], text[], smallint[], bigint[], text[], bigint[], integer[], smallint[], text[], ichido.delivery_state[], text[]); Type: FUNCTION; Schema: ichido; Owner: -
--

CREATE FUNCTION ichido.commit_admission(cohort integer, snapshot integer, run integer, page integer, is_urgent boolean, now_ms double precision, coupon_currency text, member_ids text[], periods text[], members text[], codes text[], amounts bigint[], expiries double precision[], variants text[], percents smallint[], min_spends bigint[], closings text[], coupon_grant_ids bigint[], grant_positions integer[], messages smallint[], channels text[], states ichido.delivery_state[], reasons text[]) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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


--
-- Name: to_ms(timestamp with time zone); Type: FUNCTION; Schema: ichido; Owner: -
--

CREATE FUNCTION ichido.to_ms(at timestamp with time zone) RETURNS double precision
    LANGUAGE sql STABLE
    RETURN round((date_part('epoch'::text, at) * (1000)::double precision));


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: grants; Type: TABLE; Schema: ichido; Owner: -
--

CREATE TABLE ichido.grants (
    id bigint NOT NULL,
    admitted_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone,
    amount bigint,
    campaign_id integer NOT NULL,
    snapshot_id integer NOT NULL,
    run_id integer,
    member_id text NOT NULL COLLATE pg_catalog."C",
    period text NOT NULL COLLATE pg_catalog."C",
    member text NOT NULL,
    variant text COLLATE pg_catalog."C",
    erased_at timestamp with time zone,
    code text COLLATE pg_catalog."C",
    currency text,
    percent smallint,
    min_spend bigint,
    closed text COLLATE pg_catalog."C",
    order_id text,
    discount bigint,
    reissued_at timestamp with time zone,
    coupon_grant_id bigint,
    CONSTRAINT grants_closed_check CHECK ((closed = ANY (ARRAY['redeemed'::text, 'void'::text])))
);


--
-- Name: coupon_extras(ichido.grants); Type: FUNCTION; Schema: ichido; Owner: -
--

CREATE FUNCTION ichido.coupon_extras(g ichido.grants) RETURNS json
    LANGUAGE sql STABLE
    RETURN CASE WHEN (((g).percent IS NOT NULL) OR ((g).min_spend IS NOT NULL) OR ((g).closed IS NOT NULL) OR ((g).reissued_at IS NOT NULL)) THEN json_strip_nulls(json_build_object('percent', (g).percent, 'minSpend', (g).min_spend, 'closed', (g).closed, 'reissuedAt', ichido.to_ms((g).reissued_at))) ELSE NULL::json END;


--
-- Name: campaigns; Type: TABLE; Schema: ichido; Owner: -
--

CREATE TABLE ichido.campaigns (
    id integer NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    grain text NOT NULL,
    message_ids text[] NOT NULL
);


--
-- Name: cohorts; Type: TABLE; Schema: ichido; Owner: -
--

CREATE TABLE ichido.cohorts (
    id integer NOT NULL,
    campaign_id integer NOT NULL,
    period text NOT NULL COLLATE pg_catalog."C",
    first_grant_id bigint GENERATED ALWAYS AS ((id * (1000000000)::bigint)) STORED NOT NULL,
    grants integer DEFAULT 0 NOT NULL,
    coupons integer DEFAULT 0 NOT NULL,
    amount bigint DEFAULT 0 NOT NULL,
    currency text,
    CONSTRAINT cohorts_grants_check CHECK ((grants <= 1000000000))
)
WITH (fillfactor='50');


--
-- Name: holds; Type: TABLE; Schema: ichido; Owner: -
--

CREATE TABLE ichido.holds (
    channel text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL,
    detail text NOT NULL,
    since timestamp with time zone NOT NULL,
    next_trial_at timestamp with time zone NOT NULL,
    trials integer NOT NULL,
    losses integer NOT NULL
);


--
-- Name: pauses; Type: TABLE; Schema: ichido; Owner: -
--

CREATE TABLE ichido.pauses (
    campaign text NOT NULL COLLATE pg_catalog."C",
    since timestamp with time zone NOT NULL,
    reason text
);


--
-- Name: paused_cohorts; Type: VIEW; Schema: ichido; Owner: -
--

CREATE VIEW ichido.paused_cohorts AS
 SELECT c.id
   FROM ((ichido.pauses p
     JOIN ichido.campaigns campaign ON ((campaign.name = p.campaign)))
     JOIN ichido.cohorts c ON ((c.campaign_id = campaign.id)));


--
-- Name: queue; Type: TABLE; Schema: ichido; Owner: -
--

CREATE TABLE ichido.queue (
    id bigint NOT NULL,
    due_at timestamp with time zone NOT NULL,
    ready_at timestamp with time zone NOT NULL,
    cohort_id integer NOT NULL,
    message smallint NOT NULL,
    priority smallint NOT NULL,
    channel text NOT NULL COLLATE pg_catalog."C",
    grant_ids bigint[] NOT NULL
)
WITH (fillfactor='70', autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='2000');


--
-- Name: due_backlog(); Type: FUNCTION; Schema: ichido; Owner: -
--

CREATE FUNCTION ichido.due_backlog() RETURNS bigint
    LANGUAGE sql STABLE
    RETURN (SELECT COALESCE(sum(cardinality(queue.grant_ids)), (0)::bigint) AS "coalesce" FROM ichido.queue WHERE ((queue.due_at <= now()) AND (NOT (queue.channel IN (SELECT holds.channel FROM ichido.holds))) AND (NOT (queue.cohort_id IN (SELECT paused_cohorts.id FROM ichido.paused_cohorts)))));


--
-- Name: opt_outs; Type: TABLE; Schema: ichido; Owner: -
--

CREATE TABLE ichido.opt_outs (
    id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    removed_at timestamp with time zone,
    subject text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    member_id text NOT NULL COLLATE pg_catalog."C",
    channel text,
    field text,
    source text NOT NULL,
    reason text
);


--
-- Name: find_opt_outs(text[]); Type: FUNCTION; Schema: ichido; Owner: -
--

CREATE FUNCTION ichido.find_opt_outs(subjects text[]) RETURNS SETOF ichido.opt_outs
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
begin
  return query select * from ichido.opt_outs where subject = any (subjects) and removed_at is null;
end $$;


--
-- Name: follow_deliveries(); Type: FUNCTION; Schema: ichido; Owner: -
--

CREATE FUNCTION ichido.follow_deliveries() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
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


--
-- Name: follow_grants(); Type: FUNCTION; Schema: ichido; Owner: -
--

CREATE FUNCTION ichido.follow_grants() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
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


--
-- Name: post_failures(); Type: FUNCTION; Schema: ichido; Owner: -
--

CREATE FUNCTION ichido.post_failures() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
  insert into ichido.failure_outbox (grant_id, at, channel, reason, detail)
  values (new.grant_id, new.at, new.channel, new.reason, new.detail);
  return null;
end $$;


--
-- Name: take_contacts(text[], bigint[], double precision, integer, double precision, integer); Type: FUNCTION; Schema: ichido; Owner: -
--

CREATE FUNCTION ichido.take_contacts(member_ids text[], wanted bigint[], now_ms double precision, cap integer, per_ms double precision, kept integer) RETURNS SETOF bigint
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
begin
  return query
    with taken as (
      insert into ichido.contacts as c
      select member_id, array[grant_id], array[now_ms]
      from unnest(member_ids, wanted) as contact (member_id, grant_id)
      order by member_id collate "C"
      on conflict (member_id) do update
        set grant_ids = case when c.grant_ids @> excluded.grant_ids then c.grant_ids
            else (excluded.grant_ids || c.grant_ids)[:kept] end,
          times = case when c.grant_ids @> excluded.grant_ids then c.times else (excluded.times || c.times)[:kept] end
        where c.grant_ids @> excluded.grant_ids or coalesce(c.times[cap] <= now_ms - per_ms, true)
      returning c.member_id
    )
    select grant_id from unnest(member_ids, wanted) as contact (member_id, grant_id)
    where member_id not in (select member_id from taken);
end $$;


--
-- Name: to_time(double precision); Type: FUNCTION; Schema: ichido; Owner: -
--

CREATE FUNCTION ichido.to_time(ms double precision) RETURNS timestamp with time zone
    LANGUAGE sql IMMUTABLE
    RETURN to_timestamp((ms / (1000)::double precision));


--
-- Name: write_deliveries(double precision, boolean, uuid[], bigint[], bigint[], smallint[], ichido.delivery_state[], text[], integer[], smallint[], double precision[], double precision[], text[], text[], text[]); Type: FUNCTION; Schema: ichido; Owner: -
--

CREATE FUNCTION ichido.write_deliveries(now_ms double precision, keep_token boolean, tokens uuid[], first_ids bigint[], last_ids bigint[], messages smallint[], states ichido.delivery_state[], channels text[], snapshot_ids integer[], attempt_counts smallint[], due_times double precision[], uncertain_times double precision[], reasons text[], details text[], provider_ids text[]) RETURNS integer
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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


--
-- Name: audience_omissions; Type: TABLE; Schema: ichido; Owner: -
--

CREATE TABLE ichido.audience_omissions (
    audience_id uuid NOT NULL,
    page integer NOT NULL,
    line integer NOT NULL,
    problem text,
    fields text
);


--
-- Name: audience_pages; Type: TABLE; Schema: ichido; Owner: -
--

CREATE TABLE ichido.audience_pages (
    audience_id uuid NOT NULL,
    page integer NOT NULL,
    member_ids text NOT NULL COLLATE pg_catalog."C",
    lines text NOT NULL,
    codes text NOT NULL COLLATE pg_catalog."C",
    members text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY ichido.audience_pages ALTER COLUMN member_ids SET STORAGE EXTERNAL;
ALTER TABLE ONLY ichido.audience_pages ALTER COLUMN lines SET STORAGE EXTERNAL;
ALTER TABLE ONLY ichido.audience_pages ALTER COLUMN members SET STORAGE EXTERNAL;


--
-- Name: audiences; Type: TABLE; Schema: ichido; Owner: -
--

CREATE TABLE ichido.audiences (
    id uuid NOT NULL,
    plan text,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: audit; Type: TABLE; Schema: ichido; Owner: -
--

CREATE TABLE ichido.audit (
    id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    details jsonb NOT NULL,
    outcome text NOT NULL
);


--
-- Name: audit_id_seq; Type: SEQUENCE; Schema: ichido; Owner: -
--

ALTER TABLE ichido.audit ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME ichido.audit_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: campaigns_id_seq; Type: SEQUENCE; Schema: ichido; Owner: -
--

ALTER TABLE ichido.campaigns ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME ichido.campaigns_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: chunks; Type: TABLE; Schema: ichido; Owner: -
--

CREATE TABLE ichido.chunks (
    run_id integer NOT NULL,
    index integer NOT NULL,
    state text NOT NULL,
    members integer NOT NULL,
    CONSTRAINT chunks_state_check CHECK ((state = ANY (ARRAY['published'::text, 'short'::text, 'admitted'::text])))
);


--
-- Name: claims; Type: TABLE; Schema: ichido; Owner: -
--

CREATE TABLE ichido.claims (
    token uuid NOT NULL,
    claimed_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    repeatable boolean NOT NULL,
    host text NOT NULL,
    pid integer NOT NULL,
    grant_ids bigint[] NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='2000');
ALTER TABLE ONLY ichido.claims ALTER COLUMN grant_ids SET STORAGE EXTERNAL;


--
-- Name: cohorts_id_seq; Type: SEQUENCE; Schema: ichido; Owner: -
--

ALTER TABLE ichido.cohorts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME ichido.cohorts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: contacts; Type: TABLE; Schema: ichido; Owner: -
--

CREATE TABLE ichido.contacts (
    member_id text NOT NULL COLLATE pg_catalog."C",
    grant_ids bigint[] NOT NULL,
    times double precision[] NOT NULL
)
WITH (fillfactor='70');


--
-- Name: coupon_events; Type: TABLE; Schema: ichido; Owner: -
--

CREATE TABLE ichido.coupon_events (
    grant_id bigint NOT NULL,
    id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    kind text NOT NULL,
    code text NOT NULL COLLATE pg_catalog."C",
    order_id text,
    note text
);


--
-- Name: coupon_events_id_seq; Type: SEQUENCE; Schema: ichido; Owner: -
--

ALTER TABLE ichido.coupon_events ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME ichido.coupon_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: coupon_tallies; Type: TABLE; Schema: ichido; Owner: -
--

CREATE TABLE ichido.coupon_tallies (
    cohort_id integer NOT NULL,
    variant text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    expires_at timestamp with time zone NOT NULL,
    shard smallint NOT NULL,
    count bigint NOT NULL,
    amount bigint NOT NULL,
    discount bigint NOT NULL
)
WITH (fillfactor='50');


--
-- Name: deliveries; Type: TABLE; Schema: ichido; Owner: -
--

CREATE TABLE ichido.deliveries (
    grant_id bigint NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    due_at timestamp with time zone,
    uncertain_since timestamp with time zone,
    cohort_id integer NOT NULL,
    snapshot_id integer NOT NULL,
    state ichido.delivery_state NOT NULL,
    message smallint NOT NULL,
    attempts smallint DEFAULT 0 NOT NULL,
    urgent boolean NOT NULL,
    token uuid,
    channel text NOT NULL COLLATE pg_catalog."C",
    reason text COLLATE pg_catalog."C",
    detail text,
    provider_id text
)
WITH (fillfactor='40');


--
-- Name: failure_outbox; Type: TABLE; Schema: ichido; Owner: -
--

CREATE TABLE ichido.failure_outbox (
    id bigint NOT NULL,
    grant_id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    held_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    channel text NOT NULL,
    reason text NOT NULL,
    detail text
);


--
-- Name: failure_outbox_id_seq; Type: SEQUENCE; Schema: ichido; Owner: -
--

ALTER TABLE ichido.failure_outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME ichido.failure_outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: granted; Type: VIEW; Schema: ichido; Owner: -
--

CREATE VIEW ichido.granted AS
 SELECT g.id,
    g.admitted_at,
    g.period,
    g.member,
    g.variant,
    (g.erased_at IS NOT NULL) AS erased,
    g.coupon_grant_id AS of_grant,
    COALESCE(g.code, other.code) AS code,
    COALESCE(g.amount, other.amount) AS amount,
    COALESCE(g.currency, other.currency) AS currency,
    ichido.to_ms(COALESCE(g.expires_at, other.expires_at)) AS expires_at,
        CASE
            WHEN (other.id IS NULL) THEN ichido.coupon_extras(g.*)
            ELSE other.extras
        END AS extras
   FROM (ichido.grants g
     LEFT JOIN LATERAL ( SELECT o.id,
            o.code,
            o.amount,
            o.currency,
            o.expires_at,
            ichido.coupon_extras(o.*) AS extras
           FROM ichido.grants o
          WHERE ((g.coupon_grant_id IS NOT NULL) AND (o.id = g.coupon_grant_id))
         LIMIT 1) other ON (true));


--
-- Name: history; Type: TABLE; Schema: ichido; Owner: -
--

CREATE TABLE ichido.history (
    grant_id bigint NOT NULL,
    id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    state ichido.delivery_state NOT NULL,
    message smallint NOT NULL,
    channel text NOT NULL,
    reason text NOT NULL,
    detail text
);


--
-- Name: history_id_seq; Type: SEQUENCE; Schema: ichido; Owner: -
--

ALTER TABLE ichido.history ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME ichido.history_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: installation; Type: TABLE; Schema: ichido; Owner: -
--

CREATE TABLE ichido.installation (
    singleton boolean DEFAULT true NOT NULL,
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    secret text DEFAULT ((gen_random_uuid())::text || (gen_random_uuid())::text) NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT installation_singleton_check CHECK (singleton)
);


--
-- Name: migrations; Type: TABLE; Schema: ichido; Owner: -
--

CREATE TABLE ichido.migrations (
    version integer NOT NULL,
    name text NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: opt_outs_id_seq; Type: SEQUENCE; Schema: ichido; Owner: -
--

ALTER TABLE ichido.opt_outs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME ichido.opt_outs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: queue_id_seq; Type: SEQUENCE; Schema: ichido; Owner: -
--

ALTER TABLE ichido.queue ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME ichido.queue_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: rate_slots; Type: TABLE; Schema: ichido; Owner: -
--

CREATE TABLE ichido.rate_slots (
    channel text NOT NULL COLLATE pg_catalog."C",
    next_free_ms double precision NOT NULL
)
WITH (fillfactor='10');


--
-- Name: refusals; Type: TABLE; Schema: ichido; Owner: -
--

CREATE TABLE ichido.refusals (
    key text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL,
    at timestamp with time zone NOT NULL
);


--
-- Name: runs; Type: TABLE; Schema: ichido; Owner: -
--

CREATE TABLE ichido.runs (
    id integer NOT NULL,
    cohort_id integer NOT NULL,
    digest text NOT NULL,
    source text NOT NULL,
    members integer NOT NULL,
    invalid_rows integer NOT NULL,
    admitted integer DEFAULT 0 NOT NULL,
    next_page integer DEFAULT 0 NOT NULL,
    started_at timestamp with time zone NOT NULL,
    sealed_at timestamp with time zone,
    cancelled_at timestamp with time zone
)
WITH (fillfactor='50');


--
-- Name: runs_id_seq; Type: SEQUENCE; Schema: ichido; Owner: -
--

ALTER TABLE ichido.runs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME ichido.runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: schedules; Type: TABLE; Schema: ichido; Owner: -
--

CREATE TABLE ichido.schedules (
    campaign text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL
)
WITH (fillfactor='50');


--
-- Name: snapshots; Type: TABLE; Schema: ichido; Owner: -
--

CREATE TABLE ichido.snapshots (
    id integer NOT NULL,
    campaign_id integer NOT NULL,
    digest bytea NOT NULL,
    body text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: snapshots_id_seq; Type: SEQUENCE; Schema: ichido; Owner: -
--

ALTER TABLE ichido.snapshots ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME ichido.snapshots_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: tallies; Type: TABLE; Schema: ichido; Owner: -
--

CREATE TABLE ichido.tallies (
    cohort_id integer NOT NULL,
    channel text NOT NULL COLLATE pg_catalog."C",
    state ichido.delivery_state NOT NULL,
    reason text NOT NULL COLLATE pg_catalog."C",
    shard smallint NOT NULL,
    count bigint NOT NULL
)
WITH (fillfactor='20');


--
-- Data for Name: audience_omissions; Type: TABLE DATA; Schema: ichido; Owner: -
--

INSERT INTO ichido.audience_omissions VALUES
	('f513d65a-5d13-439f-ab6e-8150da898869', 0, 3, 'member_id is missing; fill it in', '{"member_id":"","name":"No id"}');


--
-- Data for Name: audience_pages; Type: TABLE DATA; Schema: ichido; Owner: -
--

INSERT INTO ichido.audience_pages VALUES
	('f513d65a-5d13-439f-ab6e-8150da898869', 0, 'member-previewed', '2', '', '{"member_id":"member-previewed","name":"Hana"}'),
	('f189b81a-1c63-4887-9be6-9c8ccca87812', 0, 'member-imported', '2', '', '{"amount":"700","code":"OLD-1234","expires_at":"2026-10-20","member_id":"member-imported","name":"Hana"}'),
	('ba7c5630-565e-405c-b99a-21d374a455ad', 0, 'member-killed', '2', '', '{"email":"killed@example.com","line_user_id":"U21212121212121212121212121212121","member_id":"member-killed","name":"花子 & <21>","phone":"+819012345621","push_token":"token-21","rank":"gold"}');


--
-- Data for Name: audiences; Type: TABLE DATA; Schema: ichido; Owner: -
--

INSERT INTO ichido.audiences VALUES
	('f513d65a-5d13-439f-ab6e-8150da898869', '{"snapshot":{"campaign":"previewed","grain":"ever","timezone":"Asia/Tokyo","transactional":false,"sender":{"name":"Example Shop","address":"1-1 Chiyoda, Tokyo","contact":"help@shop.example"},"publicUrl":"https://promo.shop.example","coupon":{"currency":"JPY","amount":500,"validFor":"10d"},"messages":[{"id":"push","steps":[{"channel":"push","type":"webhook","address":null,"content":{"body":"Before {{ member_id }} {{ name }} {{ coupon.code }}"},"frozen":null}]}],"timing":{}},"period":"ever","staged":{"id":"f513d65a-5d13-439f-ab6e-8150da898869","name":"previewed.csv","columns":["member_id","name"],"digest":"23798934d17b4a7bce3d0fd3c10761b2b309fd19e89174f8c5ffb8aec55d606c","pages":1,"members":1,"invalidRows":1,"repeatedRows":0},"expiresAt":1791244864249}', '2027-01-02 03:09:34.689477+00'),
	('f189b81a-1c63-4887-9be6-9c8ccca87812', NULL, '2027-01-02 03:09:37.323217+00'),
	('ba7c5630-565e-405c-b99a-21d374a455ad', NULL, '2027-01-02 03:09:37.380026+00');


--
-- Data for Name: audit; Type: TABLE DATA; Schema: ichido; Owner: -
--

INSERT INTO ichido.audit OVERRIDING SYSTEM VALUE VALUES
	(1, '2026-10-05 00:01:01.983+00', 'aiko', 'pause', '{"changed": true, "campaign": "paused"}', 'done'),
	(2, '2026-10-05 00:01:02.048+00', 'aiko', 'addOptOut', '{"member": "member-refusing", "changed": true}', 'done'),
	(3, '2026-10-05 00:01:02.094+00', 'aiko', 'eraseMember', '{"grants": 2, "member": "member-erased"}', 'done'),
	(4, '2026-10-05 00:01:02.232+00', 'board', 'cancel', '{"campaign": "sale"}', 'denied');


--
-- Data for Name: campaigns; Type: TABLE DATA; Schema: ichido; Owner: -
--

INSERT INTO ichido.campaigns OVERRIDING SYSTEM VALUE VALUES
	(1, 'scheduled', 'event', '{push}'),
	(3, 'sale', 'month', '{app,smtp,twilio,slack}'),
	(4, 'held', 'ever', '{locked}'),
	(5, 'paused', 'ever', '{push}'),
	(6, 'cancelled', 'ever', '{push}'),
	(7, 'experiment', 'ever', '{push}'),
	(8, 'imported', 'ever', '{push}'),
	(9, 'reminder', 'ever', '{push}'),
	(10, 'welcome', 'event', '{push}'),
	(11, 'interrupted', 'ever', '{push}'),
	(2, 'birthday', 'year', '{push,resend,twilio,line}');


--
-- Data for Name: chunks; Type: TABLE DATA; Schema: ichido; Owner: -
--



--
-- Data for Name: claims; Type: TABLE DATA; Schema: ichido; Owner: -
--

INSERT INTO ichido.claims VALUES
	('3a4b91a1-017b-466d-83ed-a4cb5baba895', '2026-10-05 00:01:05.176+00', '2027-01-02 03:09:52.8033+00', true, 'vm', 12595, '{2000000010}'),
	('b8cb7c01-8bf0-4e8e-9fc2-402a3bc54ecc', '2026-10-05 00:01:05.175+00', '2027-01-02 03:09:52.824372+00', true, 'vm', 12595, '{2000000010}'),
	('219e9f58-ef29-4ed4-8a1b-893b0b073eab', '2026-10-05 00:01:05.176+00', '2027-01-02 03:09:52.835087+00', true, 'vm', 12595, '{2000000010}'),
	('20ad422c-8309-4cae-90b9-a687579d2d4c', '2026-10-05 00:01:05.176+00', '2027-01-02 03:09:52.836097+00', false, 'vm', 12595, '{2000000010}');


--
-- Data for Name: cohorts; Type: TABLE DATA; Schema: ichido; Owner: -
--

INSERT INTO ichido.cohorts OVERRIDING SYSTEM VALUE VALUES
	(1, 1, '2026-10-05T09:00:00+09:00', DEFAULT, 2, 2, 1000, 'JPY'),
	(3, 3, '2026-10', DEFAULT, 8, 8, 16000, 'JPY'),
	(4, 4, 'ever', DEFAULT, 1, 1, 500, 'JPY'),
	(5, 5, 'ever', DEFAULT, 1, 1, 500, 'JPY'),
	(6, 6, 'ever', DEFAULT, 1, 1, 500, 'JPY'),
	(7, 7, 'ever', DEFAULT, 6, 4, 3200, 'JPY'),
	(8, 8, 'ever', DEFAULT, 1, 1, 700, 'JPY'),
	(9, 9, 'ever', DEFAULT, 1, 0, 0, NULL),
	(10, 10, '', DEFAULT, 1, 1, 500, 'USD'),
	(11, 11, 'ever', DEFAULT, 1, 1, 500, 'JPY'),
	(2, 2, '2026', DEFAULT, 11, 11, 7500, 'JPY');


--
-- Data for Name: contacts; Type: TABLE DATA; Schema: ichido; Owner: -
--

INSERT INTO ichido.contacts VALUES
	('member-regular', '{1000000001}', '{1791158460227}'),
	('member-capped', '{2000000003,1000000000}', '{1791158460516,1791158460227}'),
	('member-dead', '{2000000006}', '{1791158460516}'),
	('member-erased', '{2000000005}', '{1791158460516}'),
	('member-lost', '{2000000009}', '{1791158460516}'),
	('member-rejected', '{2000000007}', '{1791158460516}'),
	('member-throttled', '{2000000008}', '{1791158460516}'),
	('member-reissued', '{2000000002}', '{1791158460516}'),
	('member-unsubscribed', '{2000000004}', '{1791158460516}'),
	('member-sent', '{2000000000}', '{1791158460516}'),
	('member-redeemed', '{2000000001}', '{1791158460516}'),
	('member-held', '{4000000000}', '{1791158462429}'),
	('member-killed', '{2000000010}', '{1791158465226}');


--
-- Data for Name: coupon_events; Type: TABLE DATA; Schema: ichido; Owner: -
--

INSERT INTO ichido.coupon_events OVERRIDING SYSTEM VALUE VALUES
	(2000000001, 1, '2026-10-05 00:01:01.79+00', 'redeemed', 'RXAG-FY7C-3335-3B2B', 'order-1', NULL),
	(2000000001, 2, '2026-10-05 00:01:01.797+00', 'reversed', 'RXAG-FY7C-3335-3B2B', 'order-1', NULL),
	(2000000001, 3, '2026-10-05 00:01:01.808+00', 'redeemed', 'RXAG-FY7C-3335-3B2B', 'order-2', NULL),
	(3000000006, 4, '2026-10-05 00:01:01.824+00', 'redeemed', 'NSZG-CCHT-WX3T-QAK6', 'order-3', NULL),
	(3000000007, 5, '2026-10-05 00:01:01.834+00', 'voided', 'NSZ7-CKSV-MHM7-Q427', NULL, 'Left the shop'),
	(2000000002, 6, '2026-10-05 00:01:01.844+00', 'reissued', 'RXAW-J4NK-EHKD-GKXG', NULL, 'Lost it');


--
-- Data for Name: coupon_tallies; Type: TABLE DATA; Schema: ichido; Owner: -
--

INSERT INTO ichido.coupon_tallies VALUES
	(1, '', 'open', '2026-10-15 15:00:00+00', 12, 2, 1000, 0),
	(2, '', 'open', '2026-11-04 15:00:00+00', 11, 10, 6500, 0),
	(2, '', 'redeemed', 'infinity', 12, 1, 300, 300),
	(3, '', 'redeemed', 'infinity', 12, 1, 2000, 480),
	(3, '', 'open', '2026-10-31 15:00:00+00', 12, 6, 12000, 0),
	(3, '', 'void', 'infinity', 12, 1, 2000, 0),
	(2, '', 'open', '2026-11-04 15:00:00+00', 12, -1, -300, 0),
	(2, '', 'replaced', 'infinity', 12, 1, 1000, 0),
	(2, '', 'open', '2026-11-04 15:00:00+00', 8, 0, 0, 0),
	(3, '', 'open', '2026-10-31 15:00:00+00', 8, 0, 0, 0),
	(4, '', 'open', '2026-10-15 15:00:00+00', 6, 1, 500, 0),
	(5, '', 'open', '2026-10-15 15:00:00+00', 11, 1, 500, 0),
	(6, '', 'open', '2026-10-15 15:00:00+00', 6, 1, 500, 0),
	(7, 'fixed', 'open', '2026-10-15 15:00:00+00', 6, 1, 500, 0),
	(7, 'holdout', 'none', 'infinity', 6, 2, 0, 0),
	(7, 'share', 'open', '2026-10-15 15:00:00+00', 6, 3, 2700, 0),
	(8, '', 'open', '2026-10-20 15:00:00+00', 6, 1, 700, 0),
	(9, '', 'none', 'infinity', 11, 1, 0, 0),
	(10, '', 'open', 'infinity', 6, 1, 500, 0),
	(11, '', 'open', '2026-10-15 15:00:00+00', 11, 1, 500, 0),
	(2, '', 'open', '2026-11-04 15:00:00+00', 4, 1, 1000, 0);


--
-- Data for Name: deliveries; Type: TABLE DATA; Schema: ichido; Owner: -
--

INSERT INTO ichido.deliveries VALUES
	(2000000000, '2026-10-05 00:01:00.598+00', NULL, NULL, 2, 2, 'sent', 3, 1, false, NULL, 'line', NULL, NULL, NULL),
	(2000000001, '2026-10-05 00:01:00.564+00', NULL, NULL, 2, 2, 'sent', 2, 1, false, NULL, 'twilio', NULL, NULL, 'SM1'),
	(1000000000, '2026-10-05 00:01:00.251+00', NULL, NULL, 1, 1, 'sent', 0, 1, false, NULL, 'push', NULL, NULL, NULL),
	(1000000001, '2026-10-05 00:01:00.251+00', NULL, NULL, 1, 1, 'sent', 0, 1, false, NULL, 'push', NULL, NULL, NULL),
	(2000000007, '2026-10-05 00:01:00.63+00', NULL, NULL, 2, 2, 'sent', 1, 1, false, NULL, 'resend', NULL, NULL, 'id-1'),
	(2000000001, '2026-10-05 00:01:00.677+00', NULL, NULL, 2, 2, 'sent', 1, 1, false, NULL, 'resend', NULL, NULL, 'id-1'),
	(2000000004, '2026-10-05 00:01:00.629+00', NULL, NULL, 2, 2, 'sent', 2, 1, false, NULL, 'twilio', NULL, NULL, 'SM1'),
	(2000000002, '2026-10-05 00:01:00.641+00', NULL, NULL, 2, 2, 'sent', 2, 1, false, NULL, 'twilio', NULL, NULL, 'SM1'),
	(2000000000, '2026-10-05 00:01:02.291+00', NULL, NULL, 2, 2, 'sent', 2, 1, false, NULL, 'twilio', 'delivered', NULL, 'SM1'),
	(2000000000, '2026-10-05 00:01:00.659+00', NULL, NULL, 2, 2, 'sent', 1, 1, false, NULL, 'resend', NULL, NULL, 'id-1'),
	(2000000001, '2026-10-05 00:01:00.598+00', NULL, NULL, 2, 2, 'sent', 3, 1, false, NULL, 'line', NULL, NULL, NULL),
	(2000000002, '2026-10-05 00:01:00.598+00', NULL, NULL, 2, 2, 'sent', 3, 1, false, NULL, 'line', NULL, NULL, NULL),
	(2000000003, '2026-10-05 00:01:00.598+00', NULL, NULL, 2, 2, 'sent', 3, 1, false, NULL, 'line', NULL, NULL, NULL),
	(2000000005, '2026-10-05 00:01:00.598+00', NULL, NULL, 2, 2, 'sent', 3, 1, false, NULL, 'line', NULL, NULL, NULL),
	(2000000006, '2026-10-05 00:01:00.598+00', NULL, NULL, 2, 2, 'sent', 3, 1, false, NULL, 'line', NULL, NULL, NULL),
	(2000000000, '2026-10-05 00:01:00.536+00', NULL, NULL, 2, 2, 'sent', 0, 1, false, NULL, 'push', NULL, NULL, NULL),
	(2000000001, '2026-10-05 00:01:00.536+00', NULL, NULL, 2, 2, 'sent', 0, 1, false, NULL, 'push', NULL, NULL, NULL),
	(2000000002, '2026-10-05 00:01:00.536+00', NULL, NULL, 2, 2, 'sent', 0, 1, false, NULL, 'push', NULL, NULL, NULL),
	(2000000003, '2026-10-05 00:01:00.536+00', NULL, NULL, 2, 2, 'sent', 0, 1, false, NULL, 'push', NULL, NULL, NULL),
	(2000000004, '2026-10-05 00:01:00.536+00', NULL, NULL, 2, 2, 'sent', 0, 1, false, NULL, 'push', NULL, NULL, NULL),
	(2000000005, '2026-10-05 00:01:00.536+00', NULL, NULL, 2, 2, 'sent', 0, 1, false, NULL, 'push', NULL, NULL, NULL),
	(2000000006, '2026-10-05 00:01:00.536+00', NULL, NULL, 2, 2, 'sent', 0, 1, false, NULL, 'push', NULL, NULL, NULL),
	(2000000007, '2026-10-05 00:01:00.536+00', NULL, NULL, 2, 2, 'failed', 0, 1, false, NULL, 'push', 'rejected', 'HTTP 422', NULL),
	(2000000008, '2026-10-05 00:01:00.536+00', '2026-10-05 01:01:00.532+00', NULL, 2, 2, 'pending', 0, 0, false, NULL, 'push', 'throttled', 'HTTP 429', NULL),
	(2000000003, '2026-10-05 00:01:00.553+00', NULL, NULL, 2, 2, 'sent', 2, 1, false, NULL, 'twilio', NULL, NULL, 'SM1'),
	(2000000005, '2026-10-05 00:01:00.553+00', NULL, NULL, 2, 2, 'sent', 2, 1, false, NULL, 'twilio', NULL, NULL, 'SM1'),
	(2000000006, '2026-10-05 00:01:00.553+00', NULL, NULL, 2, 2, 'failed', 2, 1, false, NULL, 'twilio', 'rejected', 'HTTP 400 21610', NULL),
	(2000000007, '2026-10-05 00:01:00.553+00', NULL, NULL, 2, 2, 'sent', 2, 1, false, NULL, 'twilio', NULL, NULL, 'SM1'),
	(2000000008, '2026-10-05 00:01:00.553+00', NULL, NULL, 2, 2, 'sent', 2, 1, false, NULL, 'twilio', NULL, NULL, 'SM1'),
	(2000000002, '2026-10-05 00:01:00.558+00', NULL, NULL, 2, 2, 'sent', 1, 1, false, NULL, 'resend', NULL, NULL, 'id-1'),
	(2000000004, '2026-10-05 00:01:00.56+00', NULL, NULL, 2, 2, 'sent', 3, 1, false, NULL, 'line', NULL, NULL, NULL),
	(2000000007, '2026-10-05 00:01:00.598+00', NULL, NULL, 2, 2, 'sent', 3, 1, false, NULL, 'line', NULL, NULL, NULL),
	(2000000008, '2026-10-05 00:01:00.598+00', NULL, NULL, 2, 2, 'sent', 3, 1, false, NULL, 'line', NULL, NULL, NULL),
	(2000000003, '2026-10-05 00:01:00.6+00', NULL, NULL, 2, 2, 'sent', 1, 1, false, NULL, 'resend', NULL, NULL, 'id-1'),
	(2000000004, '2026-10-05 00:01:00.6+00', NULL, NULL, 2, 2, 'sent', 1, 1, false, NULL, 'resend', NULL, NULL, 'id-1'),
	(2000000005, '2026-10-05 00:01:00.6+00', NULL, NULL, 2, 2, 'sent', 1, 1, false, NULL, 'resend', NULL, NULL, 'id-1'),
	(2000000006, '2026-10-05 00:01:00.6+00', NULL, NULL, 2, 2, 'sent', 1, 1, false, NULL, 'resend', NULL, NULL, 'id-1'),
	(2000000008, '2026-10-05 00:01:00.6+00', NULL, NULL, 2, 2, 'sent', 1, 1, false, NULL, 'resend', NULL, NULL, 'id-1'),
	(2000000009, '2026-10-05 00:01:00.536+00', '2026-10-05 01:01:00.534+00', '2026-10-05 00:01:00.527+00', 2, 2, 'pending', 0, 1, false, NULL, 'push', 'no_answer', 'no reply: connection closed', NULL),
	(2000000009, '2026-10-05 00:01:00.553+00', NULL, '2026-10-05 00:01:00.535+00', 2, 2, 'unknown', 2, 1, false, NULL, 'twilio', 'no_answer', 'no reply: connection closed', NULL),
	(2000000009, '2026-10-05 00:01:00.598+00', '2026-10-05 01:01:00.596+00', '2026-10-05 00:01:00.581+00', 2, 2, 'pending', 3, 1, false, NULL, 'line', 'no_answer', 'no reply: connection closed', NULL),
	(2000000009, '2026-10-05 00:01:00.6+00', '2026-10-05 01:01:00.6+00', '2026-10-05 00:01:00.59+00', 2, 2, 'pending', 1, 1, false, NULL, 'resend', 'no_answer', 'no reply: connection closed', NULL),
	(5000000000, '2026-10-05 00:01:03.041+00', NULL, NULL, 5, 5, 'pending', 0, 0, false, NULL, 'push', NULL, NULL, NULL),
	(9000000000, '2026-10-05 00:01:03.491+00', NULL, NULL, 9, 9, 'pending', 0, 0, false, NULL, 'push', NULL, NULL, NULL),
	(11000000000, '2026-10-05 00:01:04.163+00', NULL, NULL, 11, 11, 'pending', 0, 0, false, NULL, 'push', NULL, NULL, NULL),
	(3000000002, '2026-10-05 00:01:02.001+00', '2026-10-05 03:00:00+00', NULL, 3, 3, 'pending', 3, 0, false, NULL, 'slack', 'not_started', NULL, NULL),
	(3000000003, '2026-10-05 00:01:02.194+00', NULL, NULL, 3, 3, 'skipped', 0, 0, false, NULL, 'app', 'erased', NULL, NULL),
	(3000000001, '2026-10-05 00:01:02.049+00', '2026-10-05 03:00:00+00', NULL, 3, 3, 'pending', 3, 0, false, NULL, 'slack', 'not_started', NULL, NULL),
	(3000000007, '2026-10-05 00:01:02.101+00', NULL, NULL, 3, 3, 'skipped', 3, 0, false, NULL, 'slack', 'coupon_void', NULL, NULL),
	(3000000000, '2026-10-05 00:01:02.061+00', '2026-10-05 03:00:00+00', NULL, 3, 3, 'pending', 3, 0, false, NULL, 'slack', 'not_started', NULL, NULL),
	(3000000004, '2026-10-05 00:01:02.079+00', '2026-10-05 03:00:00+00', NULL, 3, 3, 'pending', 3, 0, false, NULL, 'slack', 'not_started', NULL, NULL),
	(3000000004, '2026-10-05 00:01:02.08+00', '2026-10-05 03:00:00+00', NULL, 3, 3, 'pending', 2, 0, false, NULL, 'fcm', 'not_started', NULL, NULL),
	(3000000006, '2026-10-05 00:01:02.12+00', NULL, NULL, 3, 3, 'skipped', 3, 0, false, NULL, 'slack', 'coupon_redeemed', NULL, NULL),
	(3000000003, '2026-10-05 00:01:02.194+00', NULL, NULL, 3, 3, 'skipped', 1, 0, false, NULL, 'smtp', 'erased', NULL, NULL),
	(3000000005, '2026-10-05 00:01:02.149+00', NULL, NULL, 3, 3, 'skipped', 3, 0, false, NULL, 'slack', 'opted_out', NULL, NULL),
	(3000000003, '2026-10-05 00:01:02.194+00', NULL, NULL, 3, 3, 'skipped', 2, 0, false, NULL, 'twilio', 'erased', NULL, NULL),
	(3000000003, '2026-10-05 00:01:02.194+00', NULL, NULL, 3, 3, 'skipped', 3, 0, false, NULL, 'slack', 'erased', NULL, NULL),
	(3000000000, '2026-10-05 00:01:01.974+00', '2026-10-05 03:00:00+00', NULL, 3, 3, 'pending', 0, 0, false, NULL, 'app', 'not_started', NULL, NULL),
	(3000000001, '2026-10-05 00:01:01.974+00', '2026-10-05 03:00:00+00', NULL, 3, 3, 'pending', 0, 0, false, NULL, 'app', 'not_started', NULL, NULL),
	(3000000002, '2026-10-05 00:01:01.974+00', '2026-10-05 03:00:00+00', NULL, 3, 3, 'pending', 0, 0, false, NULL, 'app', 'not_started', NULL, NULL),
	(3000000004, '2026-10-05 00:01:01.974+00', '2026-10-05 03:00:00+00', NULL, 3, 3, 'pending', 0, 0, false, NULL, 'app', 'not_started', NULL, NULL),
	(3000000005, '2026-10-05 00:01:01.974+00', '2026-10-05 03:00:00+00', NULL, 3, 3, 'pending', 0, 0, false, NULL, 'app', 'not_started', NULL, NULL),
	(3000000006, '2026-10-05 00:01:01.974+00', NULL, NULL, 3, 3, 'skipped', 0, 0, false, NULL, 'app', 'coupon_redeemed', NULL, NULL),
	(3000000007, '2026-10-05 00:01:01.974+00', NULL, NULL, 3, 3, 'skipped', 0, 0, false, NULL, 'app', 'coupon_void', NULL, NULL),
	(3000000000, '2026-10-05 00:01:01.981+00', '2026-10-05 03:00:00+00', NULL, 3, 3, 'pending', 2, 0, false, NULL, 'twilio', 'not_started', NULL, NULL),
	(3000000001, '2026-10-05 00:01:01.981+00', '2026-10-05 03:00:00+00', NULL, 3, 3, 'pending', 2, 0, false, NULL, 'twilio', 'not_started', NULL, NULL),
	(3000000002, '2026-10-05 00:01:01.981+00', '2026-10-05 03:00:00+00', NULL, 3, 3, 'pending', 2, 0, false, NULL, 'twilio', 'not_started', NULL, NULL),
	(3000000005, '2026-10-05 00:01:01.981+00', '2026-10-05 03:00:00+00', NULL, 3, 3, 'pending', 2, 0, false, NULL, 'twilio', 'not_started', NULL, NULL),
	(3000000006, '2026-10-05 00:01:01.981+00', NULL, NULL, 3, 3, 'skipped', 2, 0, false, NULL, 'twilio', 'coupon_redeemed', NULL, NULL),
	(3000000007, '2026-10-05 00:01:01.981+00', NULL, NULL, 3, 3, 'skipped', 2, 0, false, NULL, 'twilio', 'coupon_void', NULL, NULL),
	(3000000000, '2026-10-05 00:01:01.981+00', '2026-10-05 03:00:00+00', NULL, 3, 3, 'pending', 1, 0, false, NULL, 'smtp', 'not_started', NULL, NULL),
	(3000000001, '2026-10-05 00:01:01.981+00', '2026-10-05 03:00:00+00', NULL, 3, 3, 'pending', 1, 0, false, NULL, 'smtp', 'not_started', NULL, NULL),
	(3000000002, '2026-10-05 00:01:01.981+00', '2026-10-05 03:00:00+00', NULL, 3, 3, 'pending', 1, 0, false, NULL, 'smtp', 'not_started', NULL, NULL),
	(3000000004, '2026-10-05 00:01:01.981+00', '2026-10-05 03:00:00+00', NULL, 3, 3, 'pending', 1, 0, false, NULL, 'smtp', 'not_started', NULL, NULL),
	(3000000005, '2026-10-05 00:01:01.981+00', '2026-10-05 03:00:00+00', NULL, 3, 3, 'pending', 1, 0, false, NULL, 'smtp', 'not_started', NULL, NULL),
	(3000000006, '2026-10-05 00:01:01.981+00', NULL, NULL, 3, 3, 'skipped', 1, 0, false, NULL, 'smtp', 'coupon_redeemed', NULL, NULL),
	(3000000007, '2026-10-05 00:01:01.981+00', NULL, NULL, 3, 3, 'skipped', 1, 0, false, NULL, 'smtp', 'coupon_void', NULL, NULL),
	(4000000000, '2026-10-05 00:01:02.439+00', '2026-10-05 00:01:03.61+00', NULL, 4, 4, 'pending', 0, 0, false, NULL, 'locked', 'credentials', 'HTTP 401', NULL),
	(7000000000, '2026-10-05 00:01:03.245+00', NULL, NULL, 7, 7, 'pending', 0, 0, false, NULL, 'push', NULL, NULL, NULL),
	(7000000001, '2026-10-05 00:01:03.245+00', NULL, NULL, 7, 7, 'pending', 0, 0, false, NULL, 'push', NULL, NULL, NULL),
	(7000000002, '2026-10-05 00:01:03.245+00', NULL, NULL, 7, 7, 'pending', 0, 0, false, NULL, 'push', NULL, NULL, NULL),
	(7000000003, '2026-10-05 00:01:03.245+00', NULL, NULL, 7, 7, 'skipped', 0, 0, false, NULL, 'push', 'holdout', NULL, NULL),
	(7000000004, '2026-10-05 00:01:03.245+00', NULL, NULL, 7, 7, 'skipped', 0, 0, false, NULL, 'push', 'holdout', NULL, NULL),
	(7000000005, '2026-10-05 00:01:03.245+00', NULL, NULL, 7, 7, 'pending', 0, 0, false, NULL, 'push', NULL, NULL, NULL),
	(6000000000, '2026-10-05 00:01:03.317+00', NULL, NULL, 6, 6, 'cancelled', 0, 0, false, NULL, 'push', 'cancelled', 'Wrong text', NULL),
	(8000000000, '2026-10-05 00:01:03.413+00', NULL, NULL, 8, 8, 'skipped', 0, 0, false, NULL, 'push', 'imported', NULL, NULL),
	(10000000000, '2026-10-05 00:01:03.548+00', NULL, NULL, 10, 10, 'pending', 0, 0, true, NULL, 'push', NULL, NULL, NULL),
	(2000000010, '2026-10-05 00:01:05.175+00', NULL, NULL, 2, 2, 'sending', 0, 0, false, 'b8cb7c01-8bf0-4e8e-9fc2-402a3bc54ecc', 'push', NULL, NULL, NULL),
	(2000000010, '2026-10-05 00:01:05.176+00', NULL, NULL, 2, 2, 'sending', 3, 0, false, '3a4b91a1-017b-466d-83ed-a4cb5baba895', 'line', NULL, NULL, NULL),
	(2000000010, '2026-10-05 00:01:05.176+00', NULL, NULL, 2, 2, 'sending', 2, 0, false, '20ad422c-8309-4cae-90b9-a687579d2d4c', 'twilio', NULL, NULL, NULL),
	(2000000010, '2026-10-05 00:01:05.176+00', NULL, NULL, 2, 2, 'sending', 1, 0, false, '219e9f58-ef29-4ed4-8a1b-893b0b073eab', 'resend', NULL, NULL, NULL);


--
-- Data for Name: failure_outbox; Type: TABLE DATA; Schema: ichido; Owner: -
--

INSERT INTO ichido.failure_outbox OVERRIDING SYSTEM VALUE VALUES
	(1, 2000000007, '2026-10-05 00:01:00.536+00', '-infinity', 'push', 'rejected', 'HTTP 422'),
	(2, 2000000006, '2026-10-05 00:01:00.553+00', '-infinity', 'twilio', 'rejected', 'HTTP 400 21610');


--
-- Data for Name: grants; Type: TABLE DATA; Schema: ichido; Owner: -
--

INSERT INTO ichido.grants VALUES
	(1000000000, '2026-10-05 00:01:00.165+00', '2026-10-15 15:00:00+00', 500, 1, 1, 1, 'member-capped', '2026-10-05T09:00:00+09:00', '{"member_id":"member-capped","name":"Hana"}', NULL, NULL, '36G4-5VHN-55YR-5R6V', 'JPY', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1000000001, '2026-10-05 00:01:00.165+00', '2026-10-15 15:00:00+00', 500, 1, 1, 1, 'member-regular', '2026-10-05T09:00:00+09:00', '{"member_id":"member-regular","name":"Hana"}', NULL, NULL, '36GJ-4GYC-4E9W-CVNW', 'JPY', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(2000000000, '2026-10-05 00:01:00.463+00', '2026-11-04 15:00:00+00', 1000, 2, 2, 2, 'member-sent', '2026', '{"email":"sent@example.com","line_user_id":"U11111111111111111111111111111111","member_id":"member-sent","name":"花子 & <11>","phone":"+819012345611","push_token":"token-11","rank":"gold"}', NULL, NULL, 'RXA4-A2V5-GQ28-AR6C', 'JPY', NULL, 2000, NULL, NULL, NULL, NULL, NULL),
	(2000000003, '2026-10-05 00:01:00.463+00', '2026-11-04 15:00:00+00', 300, 2, 2, 2, 'member-capped', '2026', '{"email":"capped@example.com","line_user_id":"U14141414141414141414141414141414","member_id":"member-capped","name":"花子 & <14>","phone":"+819012345614","push_token":"token-14","rank":"regular"}', NULL, NULL, 'RXAB-28HH-F2AG-XQJY', 'JPY', NULL, 2000, NULL, NULL, NULL, NULL, NULL),
	(2000000004, '2026-10-05 00:01:00.463+00', '2026-11-04 15:00:00+00', 1000, 2, 2, 2, 'member-unsubscribed', '2026', '{"email":"unsubscribed@example.com","line_user_id":"U15151515151515151515151515151515","member_id":"member-unsubscribed","name":"花子 & <15>","phone":"+819012345615","push_token":"token-15","rank":"gold"}', NULL, NULL, 'RXAW-VYX2-ZPP8-427W', 'JPY', NULL, 2000, NULL, NULL, NULL, NULL, NULL),
	(2000000006, '2026-10-05 00:01:00.463+00', '2026-11-04 15:00:00+00', 1000, 2, 2, 2, 'member-dead', '2026', '{"email":"dead@example.com","line_user_id":"U17171717171717171717171717171717","member_id":"member-dead","name":"花子 & <17>","phone":"+819012345617","push_token":"token-17","rank":"gold"}', NULL, NULL, 'RXAD-RJV8-FDZR-23T8', 'JPY', NULL, 2000, NULL, NULL, NULL, NULL, NULL),
	(2000000007, '2026-10-05 00:01:00.463+00', '2026-11-04 15:00:00+00', 300, 2, 2, 2, 'member-rejected', '2026', '{"email":"rejected@example.com","line_user_id":"U18181818181818181818181818181818","member_id":"member-rejected","name":"花子 & <18>","phone":"+819012345618","push_token":"token-18","rank":"regular"}', NULL, NULL, 'RXA8-DHHB-S5ZR-FAFP', 'JPY', NULL, 2000, NULL, NULL, NULL, NULL, NULL),
	(2000000008, '2026-10-05 00:01:00.463+00', '2026-11-04 15:00:00+00', 1000, 2, 2, 2, 'member-throttled', '2026', '{"email":"throttled@example.com","line_user_id":"U19191919191919191919191919191919","member_id":"member-throttled","name":"花子 & <19>","phone":"+819012345619","push_token":"token-19","rank":"gold"}', NULL, NULL, 'RXAJ-QG9S-89NR-4FVF', 'JPY', NULL, 2000, NULL, NULL, NULL, NULL, NULL),
	(2000000009, '2026-10-05 00:01:00.463+00', '2026-11-04 15:00:00+00', 300, 2, 2, 2, 'member-lost', '2026', '{"email":"lost@example.com","line_user_id":"U20202020202020202020202020202020","member_id":"member-lost","name":"花子 & <20>","phone":"+819012345620","push_token":"token-20","rank":"regular"}', NULL, NULL, 'RXAC-WQKQ-EWJV-PZPD', 'JPY', NULL, 2000, NULL, NULL, NULL, NULL, NULL),
	(3000000000, '2026-10-05 00:01:01.772+00', '2026-10-31 15:00:00+00', 2000, 3, 3, 3, 'member-sent', '2026-10', '{"email":"sent@example.com","line_user_id":"U11111111111111111111111111111111","member_id":"member-sent","name":"花子 & <11>","phone":"+819012345611","push_token":"token-11","rank":"gold"}', NULL, NULL, 'NSZA-7JX3-8EVD-A7J3', 'JPY', 10, NULL, NULL, NULL, NULL, NULL, NULL),
	(3000000001, '2026-10-05 00:01:01.772+00', '2026-10-31 15:00:00+00', 2000, 3, 3, 3, 'member-capped', '2026-10', '{"email":"capped@example.com","line_user_id":"U14141414141414141414141414141414","member_id":"member-capped","name":"花子 & <14>","phone":"+819012345614","push_token":"token-14","rank":"regular"}', NULL, NULL, 'NSZX-JKY9-FY73-2KVR', 'JPY', 10, NULL, NULL, NULL, NULL, NULL, NULL),
	(3000000002, '2026-10-05 00:01:01.772+00', '2026-10-31 15:00:00+00', 2000, 3, 3, 3, 'member-unsubscribed', '2026-10', '{"email":"unsubscribed@example.com","line_user_id":"U15151515151515151515151515151515","member_id":"member-unsubscribed","name":"花子 & <15>","phone":"+819012345615","push_token":"token-15","rank":"gold"}', NULL, NULL, 'NSZ6-TGVB-JCSY-WCA4', 'JPY', 10, NULL, NULL, NULL, NULL, NULL, NULL),
	(3000000004, '2026-10-05 00:01:01.772+00', '2026-10-31 15:00:00+00', 2000, 3, 3, 3, 'member-dead', '2026-10', '{"email":"dead@example.com","line_user_id":"U17171717171717171717171717171717","member_id":"member-dead","name":"花子 & <17>","phone":"+819012345617","push_token":"token-17","rank":"gold"}', NULL, NULL, 'NSZQ-9XFT-4JQT-MA43', 'JPY', 10, NULL, NULL, NULL, NULL, NULL, NULL),
	(3000000005, '2026-10-05 00:01:01.772+00', '2026-10-31 15:00:00+00', 2000, 3, 3, 3, 'member-refusing', '2026-10', '{"email":"refusing@example.com","line_user_id":"U22222222222222222222222222222222","member_id":"member-refusing","name":"花子 & <22>","phone":"+819012345622","push_token":"token-22","rank":"regular"}', NULL, NULL, 'NSZW-N9CH-R64J-4VFC', 'JPY', 10, NULL, NULL, NULL, NULL, NULL, NULL),
	(3000000006, '2026-10-05 00:01:01.772+00', '2026-10-31 15:00:00+00', 2000, 3, 3, 3, 'member-early', '2026-10', '{"email":"early@example.com","line_user_id":"U23232323232323232323232323232323","member_id":"member-early","name":"花子 & <23>","phone":"+819012345623","push_token":"token-23","rank":"gold"}', NULL, NULL, 'NSZG-CCHT-WX3T-QAK6', 'JPY', 10, NULL, 'redeemed', 'order-3', 480, NULL, NULL),
	(3000000007, '2026-10-05 00:01:01.772+00', '2026-10-31 15:00:00+00', 2000, 3, 3, 3, 'member-voided', '2026-10', '{"email":"voided@example.com","line_user_id":"U30303030303030303030303030303030","member_id":"member-voided","name":"Mei","phone":"+819012345630","push_token":"token-30","rank":"gold"}', NULL, NULL, 'NSZ7-CKSV-MHM7-Q427', 'JPY', 10, NULL, 'void', NULL, NULL, NULL, NULL),
	(2000000001, '2026-10-05 00:01:00.463+00', '2026-11-04 15:00:00+00', 300, 2, 2, 2, 'member-redeemed', '2026', '{"email":"redeemed@example.com","line_user_id":"U12121212121212121212121212121212","member_id":"member-redeemed","name":"花子 & <12>","phone":"+819012345612","push_token":"token-12","rank":"regular"}', NULL, NULL, 'RXAG-FY7C-3335-3B2B', 'JPY', NULL, 2000, 'redeemed', 'order-2', 300, NULL, NULL),
	(2000000002, '2026-10-05 00:01:00.463+00', '2026-11-04 15:00:00+00', 1000, 2, 2, 2, 'member-reissued', '2026', '{"email":"reissued@example.com","line_user_id":"U13131313131313131313131313131313","member_id":"member-reissued","name":"花子 & <13>","phone":"+819012345613","push_token":"token-13","rank":"gold"}', NULL, NULL, 'M5YM-CCKC-CW42-DFGK', 'JPY', NULL, 2000, NULL, NULL, NULL, '2026-10-05 00:01:01.844+00', NULL),
	(2000000005, '2026-10-05 00:01:00.463+00', '2026-11-04 15:00:00+00', 300, 2, 2, 2, 'member-erased', '2026', '{"member_id":"member-erased"}', NULL, '2026-10-05 00:01:02.101+00', 'RXA5-6FPR-WNG8-62A4', 'JPY', NULL, 2000, NULL, NULL, NULL, NULL, NULL),
	(3000000003, '2026-10-05 00:01:01.772+00', '2026-10-31 15:00:00+00', 2000, 3, 3, 3, 'member-erased', '2026-10', '{"member_id":"member-erased"}', NULL, '2026-10-05 00:01:02.101+00', 'NSZ9-D83Z-KB8T-XYAW', 'JPY', 10, NULL, NULL, NULL, NULL, NULL, NULL),
	(4000000000, '2026-10-05 00:01:02.397+00', '2026-10-15 15:00:00+00', 500, 4, 4, 4, 'member-held', 'ever', '{"member_id":"member-held","name":"Hana"}', NULL, NULL, 'P3JX-TZF9-3R5X-TC6G', 'JPY', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(5000000000, '2026-10-05 00:01:03.041+00', '2026-10-15 15:00:00+00', 500, 5, 5, 5, 'member-paused', 'ever', '{"member_id":"member-paused","name":"Hana"}', NULL, NULL, 'G3X2-4CRA-SG9F-NJJS', 'JPY', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(6000000000, '2026-10-05 00:01:03.138+00', '2026-10-15 15:00:00+00', 500, 6, 6, 6, 'member-cancelled', 'ever', '{"member_id":"member-cancelled","name":"Hana"}', NULL, NULL, '6XB8-MZX6-VF4S-KF5H', 'JPY', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(7000000000, '2026-10-05 00:01:03.245+00', '2026-10-15 15:00:00+00', 900, 7, 7, 7, 'member-a', 'ever', '{"member_id":"member-a","name":"Hana"}', 'share', NULL, '8CYB-RY2D-ZQNR-VAPJ', 'JPY', 5, NULL, NULL, NULL, NULL, NULL, NULL),
	(7000000001, '2026-10-05 00:01:03.245+00', '2026-10-15 15:00:00+00', 500, 7, 7, 7, 'member-b', 'ever', '{"member_id":"member-b","name":"Hana"}', 'fixed', NULL, '8CYP-5NZS-AHCZ-DE58', 'JPY', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(7000000002, '2026-10-05 00:01:03.245+00', '2026-10-15 15:00:00+00', 900, 7, 7, 7, 'member-c', 'ever', '{"member_id":"member-c","name":"Hana"}', 'share', NULL, '8CYN-8NBJ-F98W-F5WC', 'JPY', 5, NULL, NULL, NULL, NULL, NULL, NULL),
	(7000000003, '2026-10-05 00:01:03.245+00', NULL, NULL, 7, 7, 7, 'member-d', 'ever', '{"member_id":"member-d","name":"Hana"}', 'holdout', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(7000000004, '2026-10-05 00:01:03.245+00', NULL, NULL, 7, 7, 7, 'member-e', 'ever', '{"member_id":"member-e","name":"Hana"}', 'holdout', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(9000000000, '2026-10-05 00:01:03.491+00', NULL, NULL, 9, 9, 8, 'member-imported', 'ever', '{"amount":"700","code":"OLD-1234","expires_at":"2026-10-20","member_id":"member-imported","name":"Hana"}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 8000000000),
	(11000000000, '2026-10-05 00:01:04.163+00', '2026-10-15 15:00:00+00', 500, 11, 11, 9, 'member-first', 'ever', '{"member_id":"member-first","name":"Hana"}', NULL, NULL, 'MBPY-J6JD-YQ2K-BCCV', 'JPY', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(7000000005, '2026-10-05 00:01:03.245+00', '2026-10-15 15:00:00+00', 900, 7, 7, 7, 'member-f', 'ever', '{"member_id":"member-f","name":"Hana"}', 'share', NULL, '8CYF-SDP4-5KEK-5JNH', 'JPY', 5, NULL, NULL, NULL, NULL, NULL, NULL),
	(8000000000, '2026-10-05 00:01:03.413+00', '2026-10-20 15:00:00+00', 700, 8, 8, NULL, 'member-imported', 'ever', '{"amount":"700","code":"OLD-1234","expires_at":"2026-10-20","member_id":"member-imported","name":"Hana"}', NULL, NULL, 'OLD-1234', 'JPY', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(10000000000, '2026-10-05 00:01:03.548+00', NULL, 500, 10, 10, NULL, 'member-new', 'signup-1', '{"code":"W-1","member_id":"member-new","name":"Ken"}', NULL, NULL, 'W-1', 'USD', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(2000000010, '2026-10-05 00:01:05.146+00', '2026-11-04 15:00:00+00', 1000, 2, 2, 11, 'member-killed', '2026', '{"email":"killed@example.com","line_user_id":"U21212121212121212121212121212121","member_id":"member-killed","name":"花子 & <21>","phone":"+819012345621","push_token":"token-21","rank":"gold"}', NULL, NULL, '4B4J-VAVS-CEKJ-XRKB', 'JPY', NULL, 2000, NULL, NULL, NULL, NULL, NULL);


--
-- Data for Name: history; Type: TABLE DATA; Schema: ichido; Owner: -
--

INSERT INTO ichido.history OVERRIDING SYSTEM VALUE VALUES
	(2000000007, 1, '2026-10-05 00:01:00.536+00', 'failed', 0, 'push', 'rejected', 'HTTP 422'),
	(2000000008, 2, '2026-10-05 00:01:00.536+00', 'pending', 0, 'push', 'throttled', 'HTTP 429'),
	(2000000009, 3, '2026-10-05 00:01:00.536+00', 'pending', 0, 'push', 'no_answer', 'no reply: connection closed'),
	(2000000006, 4, '2026-10-05 00:01:00.553+00', 'failed', 2, 'twilio', 'rejected', 'HTTP 400 21610'),
	(2000000009, 5, '2026-10-05 00:01:00.553+00', 'unknown', 2, 'twilio', 'no_answer', 'no reply: connection closed'),
	(2000000009, 6, '2026-10-05 00:01:00.598+00', 'pending', 3, 'line', 'no_answer', 'no reply: connection closed'),
	(2000000009, 7, '2026-10-05 00:01:00.6+00', 'pending', 1, 'resend', 'no_answer', 'no reply: connection closed'),
	(3000000000, 8, '2026-10-05 00:01:01.974+00', 'pending', 0, 'app', 'not_started', NULL),
	(3000000001, 9, '2026-10-05 00:01:01.974+00', 'pending', 0, 'app', 'not_started', NULL),
	(3000000002, 10, '2026-10-05 00:01:01.974+00', 'pending', 0, 'app', 'not_started', NULL),
	(3000000003, 11, '2026-10-05 00:01:01.974+00', 'pending', 0, 'app', 'not_started', NULL),
	(3000000004, 12, '2026-10-05 00:01:01.974+00', 'pending', 0, 'app', 'not_started', NULL),
	(3000000005, 13, '2026-10-05 00:01:01.974+00', 'pending', 0, 'app', 'not_started', NULL),
	(3000000006, 14, '2026-10-05 00:01:01.974+00', 'skipped', 0, 'app', 'coupon_redeemed', NULL),
	(3000000007, 15, '2026-10-05 00:01:01.974+00', 'skipped', 0, 'app', 'coupon_void', NULL),
	(3000000000, 16, '2026-10-05 00:01:01.981+00', 'pending', 2, 'twilio', 'not_started', NULL),
	(3000000001, 17, '2026-10-05 00:01:01.981+00', 'pending', 2, 'twilio', 'not_started', NULL),
	(3000000002, 18, '2026-10-05 00:01:01.981+00', 'pending', 2, 'twilio', 'not_started', NULL),
	(3000000003, 19, '2026-10-05 00:01:01.981+00', 'pending', 2, 'twilio', 'not_started', NULL),
	(3000000004, 20, '2026-10-05 00:01:01.981+00', 'pending', 2, 'fcm', 'fell_back', 'twilio: the address is suppressed'),
	(3000000005, 21, '2026-10-05 00:01:01.981+00', 'pending', 2, 'twilio', 'not_started', NULL),
	(3000000006, 22, '2026-10-05 00:01:01.981+00', 'skipped', 2, 'twilio', 'coupon_redeemed', NULL),
	(3000000007, 23, '2026-10-05 00:01:01.981+00', 'skipped', 2, 'twilio', 'coupon_void', NULL),
	(3000000000, 24, '2026-10-05 00:01:01.981+00', 'pending', 1, 'smtp', 'not_started', NULL),
	(3000000001, 25, '2026-10-05 00:01:01.981+00', 'pending', 1, 'smtp', 'not_started', NULL),
	(3000000002, 26, '2026-10-05 00:01:01.981+00', 'pending', 1, 'smtp', 'not_started', NULL),
	(3000000003, 27, '2026-10-05 00:01:01.981+00', 'pending', 1, 'smtp', 'not_started', NULL),
	(3000000004, 28, '2026-10-05 00:01:01.981+00', 'pending', 1, 'smtp', 'not_started', NULL),
	(3000000005, 29, '2026-10-05 00:01:01.981+00', 'pending', 1, 'smtp', 'not_started', NULL),
	(3000000006, 30, '2026-10-05 00:01:01.981+00', 'skipped', 1, 'smtp', 'coupon_redeemed', NULL),
	(3000000007, 31, '2026-10-05 00:01:01.981+00', 'skipped', 1, 'smtp', 'coupon_void', NULL),
	(3000000002, 32, '2026-10-05 00:01:02.001+00', 'pending', 3, 'slack', 'not_started', NULL),
	(3000000003, 33, '2026-10-05 00:01:02.023+00', 'pending', 3, 'slack', 'not_started', NULL),
	(3000000001, 34, '2026-10-05 00:01:02.049+00', 'pending', 3, 'slack', 'not_started', NULL),
	(3000000000, 35, '2026-10-05 00:01:02.061+00', 'pending', 3, 'slack', 'not_started', NULL),
	(3000000004, 36, '2026-10-05 00:01:02.079+00', 'pending', 3, 'slack', 'not_started', NULL),
	(3000000004, 37, '2026-10-05 00:01:02.08+00', 'pending', 2, 'fcm', 'not_started', NULL),
	(3000000007, 38, '2026-10-05 00:01:02.101+00', 'skipped', 3, 'slack', 'coupon_void', NULL),
	(3000000006, 39, '2026-10-05 00:01:02.12+00', 'skipped', 3, 'slack', 'coupon_redeemed', NULL),
	(3000000005, 40, '2026-10-05 00:01:02.149+00', 'skipped', 3, 'slack', 'opted_out', NULL),
	(3000000003, 41, '2026-10-05 00:01:02.194+00', 'skipped', 0, 'app', 'erased', NULL),
	(3000000003, 42, '2026-10-05 00:01:02.194+00', 'skipped', 1, 'smtp', 'erased', NULL),
	(3000000003, 43, '2026-10-05 00:01:02.194+00', 'skipped', 2, 'twilio', 'erased', NULL),
	(3000000003, 44, '2026-10-05 00:01:02.194+00', 'skipped', 3, 'slack', 'erased', NULL),
	(2000000000, 45, '2026-10-05 00:01:02.291+00', 'sent', 2, 'twilio', 'delivered', NULL),
	(4000000000, 46, '2026-10-05 00:01:02.439+00', 'pending', 0, 'locked', 'credentials', 'HTTP 401'),
	(6000000000, 47, '2026-10-05 00:01:03.317+00', 'cancelled', 0, 'push', 'cancelled', 'Wrong text');


--
-- Data for Name: holds; Type: TABLE DATA; Schema: ichido; Owner: -
--

INSERT INTO ichido.holds VALUES
	('locked', 'credentials', 'HTTP 401', '2026-10-05 00:01:02.439+00', '2026-10-05 00:01:05.675+00', 0, 0);


--
-- Data for Name: installation; Type: TABLE DATA; Schema: ichido; Owner: -
--

INSERT INTO ichido.installation VALUES
	(true, '9cbe3fb3-25ad-4f5c-9a5a-95df84cbfd99', '52de9ba7-4263-4a73-9203-55f262a2d4573b19f60b-df11-4358-9ecc-0321e5711bd7', '2027-01-02 03:09:30.005961+00');


--
-- Data for Name: migrations; Type: TABLE DATA; Schema: ichido; Owner: -
--

INSERT INTO ichido.migrations VALUES
	(1, '001-installation.sql', '2027-01-02 03:09:30.005961+00'),
	(2, '002-grants.sql', '2027-01-02 03:09:30.005961+00'),
	(3, '003-deliveries.sql', '2027-01-02 03:09:30.005961+00'),
	(4, '004-claims.sql', '2027-01-02 03:09:30.005961+00'),
	(5, '005-audiences.sql', '2027-01-02 03:09:30.005961+00'),
	(6, '006-coupons.sql', '2027-01-02 03:09:30.005961+00'),
	(7, '007-consent.sql', '2027-01-02 03:09:30.005961+00'),
	(20, '020-audit.sql', '2027-01-02 03:09:30.005961+00'),
	(30, '030-schedules.sql', '2027-01-02 03:09:30.005961+00'),
	(40, '040-fanout.sql', '2027-01-02 03:09:30.005961+00');


--
-- Data for Name: opt_outs; Type: TABLE DATA; Schema: ichido; Owner: -
--

INSERT INTO ichido.opt_outs OVERRIDING SYSTEM VALUE VALUES
	(1, '2026-10-05 00:01:00.542+00', NULL, 'a:hX6AcvZjafggc3aUh__6HN', 'suppression', 'member-dead', 'twilio', 'phone', 'provider', 'HTTP 400 21610'),
	(2, '2026-10-05 00:01:02.053+00', NULL, 'a:-3RFGWs7TuTQaoBfXVZwlJ', 'opt_out', 'member-refusing', NULL, NULL, 'API', 'By phone'),
	(3, '2026-10-05 00:01:02.053+00', NULL, 'a:HXPt14Xcrb30Ml4D6W1Oz2', 'opt_out', 'member-refusing', NULL, NULL, 'API', 'By phone'),
	(4, '2026-10-05 00:01:02.053+00', NULL, 'a:Oyv3P5fSAsMPcyHb3EX7cO', 'opt_out', 'member-refusing', NULL, NULL, 'API', 'By phone'),
	(5, '2026-10-05 00:01:02.053+00', NULL, 'a:gm5ExJ-z4KmrfatfkmhwQ8', 'opt_out', 'member-refusing', NULL, NULL, 'API', 'By phone'),
	(6, '2026-10-05 00:01:02.053+00', NULL, 'm:member-refusing', 'opt_out', 'member-refusing', NULL, NULL, 'API', 'By phone'),
	(7, '2026-10-05 00:01:02.261+00', NULL, 'a:pAybnVL-rv0Ut1IAHvXUUw', 'opt_out', 'member-unsubscribed', 'resend', 'email', 'unsubscribe link', NULL),
	(8, '2026-10-05 00:01:02.261+00', NULL, 'm:member-unsubscribed', 'opt_out', 'member-unsubscribed', 'resend', 'email', 'unsubscribe link', NULL);


--
-- Data for Name: pauses; Type: TABLE DATA; Schema: ichido; Owner: -
--

INSERT INTO ichido.pauses VALUES
	('paused', '2026-10-05 00:01:02.017+00', 'Checking the text');


--
-- Data for Name: queue; Type: TABLE DATA; Schema: ichido; Owner: -
--

INSERT INTO ichido.queue OVERRIDING SYSTEM VALUE VALUES
	(6, '2026-10-05 01:01:00.532+00', '2026-10-05 01:01:00.532+00', 2, 0, 1, 'push', '{2000000008}'),
	(7, '2026-10-05 01:01:00.534+00', '2026-10-05 01:01:00.534+00', 2, 0, 1, 'push', '{2000000009}'),
	(8, '2026-10-05 01:01:00.596+00', '2026-10-05 01:01:00.596+00', 2, 3, 1, 'line', '{2000000009}'),
	(9, '2026-10-05 01:01:00.6+00', '2026-10-05 01:01:00.6+00', 2, 1, 1, 'resend', '{2000000009}'),
	(14, '2026-10-05 03:00:00+00', '2026-10-05 03:00:00+00', 3, 0, 1, 'app', '{3000000000,3000000001,3000000002,3000000003,3000000004,3000000005}'),
	(15, '2026-10-05 03:00:00+00', '2026-10-05 03:00:00+00', 3, 2, 1, 'twilio', '{3000000000,3000000001,3000000002,3000000003,3000000005}'),
	(17, '2026-10-05 03:00:00+00', '2026-10-05 03:00:00+00', 3, 1, 1, 'smtp', '{3000000000,3000000001,3000000002,3000000003,3000000004,3000000005}'),
	(18, '2026-10-05 03:00:00+00', '2026-10-05 03:00:00+00', 3, 3, 1, 'slack', '{3000000002}'),
	(19, '2026-10-05 03:00:00+00', '2026-10-05 03:00:00+00', 3, 3, 1, 'slack', '{3000000003}'),
	(20, '2026-10-05 03:00:00+00', '2026-10-05 03:00:00+00', 3, 3, 1, 'slack', '{3000000001}'),
	(21, '2026-10-05 03:00:00+00', '2026-10-05 03:00:00+00', 3, 3, 1, 'slack', '{3000000000}'),
	(22, '2026-10-05 03:00:00+00', '2026-10-05 03:00:00+00', 3, 3, 1, 'slack', '{3000000004}'),
	(23, '2026-10-05 03:00:00+00', '2026-10-05 03:00:00+00', 3, 2, 1, 'fcm', '{3000000004}'),
	(25, '2026-10-05 00:01:03.61+00', '2026-10-05 00:01:03.61+00', 4, 0, 1, 'locked', '{4000000000}'),
	(26, '-infinity', '2026-10-05 00:01:03.041+00', 5, 0, 2, 'push', '{5000000000}'),
	(28, '-infinity', '2026-10-05 00:01:03.245+00', 7, 0, 2, 'push', '{7000000000,7000000001,7000000002,7000000005}'),
	(29, '-infinity', '2026-10-05 00:01:03.491+00', 9, 0, 2, 'push', '{9000000000}'),
	(30, '-infinity', '2026-10-05 00:01:03.548+00', 10, 0, 0, 'push', '{10000000000}'),
	(31, '-infinity', '2026-10-05 00:01:04.163+00', 11, 0, 2, 'push', '{11000000000}');


--
-- Data for Name: rate_slots; Type: TABLE DATA; Schema: ichido; Owner: -
--

INSERT INTO ichido.rate_slots VALUES
	('fcm every 100 ms', 1791158462172),
	('slack every 100 ms', 1791158462281),
	('line every 100 ms', 1791158465344),
	('resend every 100 ms', 1791158465388);


--
-- Data for Name: refusals; Type: TABLE DATA; Schema: ichido; Owner: -
--



--
-- Data for Name: runs; Type: TABLE DATA; Schema: ichido; Owner: -
--

INSERT INTO ichido.runs OVERRIDING SYSTEM VALUE VALUES
	(9, 11, '8657ad3e074454dec9c6a38d16e78d9abb1a2963eb09fa9c242ef55f6ad1aa50', 'interrupted.csv', 2, 0, 1, 1, '2026-10-05 00:01:03.829+00', NULL, NULL),
	(1, 1, '3de3136e020260553cde194f063d859a9794fbbd5078a1cf035e53ce16cdfe44', 'scheduled.csv', 2, 0, 2, 1, '2026-10-05 00:01:00.153+00', '2026-10-05 00:01:00.198+00', NULL),
	(2, 2, 'c793f8ec0e9840661cb3e025c4208f1cadd8d26878be471241bf95dadc92a4ae', 'birthday.csv', 10, 0, 10, 1, '2026-10-05 00:01:00.444+00', '2026-10-05 00:01:00.485+00', NULL),
	(3, 3, '9068440dd7910e6ee9666135809df692dfe2b74f07edaf6a47c8394cc2b671be', 'sale.csv', 8, 0, 8, 1, '2026-10-05 00:01:01.762+00', '2026-10-05 00:01:01.778+00', NULL),
	(11, 2, 'ed1f6b2e58210101812a33c5d4b66236c67a56e67c6997c65bd10e2767324640', 'killed.csv', 1, 0, 1, 1, '2026-10-05 00:01:05.089+00', '2026-10-05 00:01:05.175+00', NULL),
	(4, 4, 'b7b6e0f2e536d6d0359b0023a4c40f02d64fcd38dd04b7fe6037ba035c33cf37', 'held.csv', 1, 0, 1, 1, '2026-10-05 00:01:02.376+00', '2026-10-05 00:01:02.412+00', NULL),
	(5, 5, 'cf67877564cd5f14ae844dae89c711a56c397b9b27ede84030d12e0d5c051a85', 'paused.csv', 1, 0, 1, 1, '2026-10-05 00:01:03.015+00', '2026-10-05 00:01:03.06+00', NULL),
	(7, 7, '5a8f2b3ebaef44a55e1127ccb3c784134673cab01bdac885b92fb8942bf45097', 'experiment.csv', 6, 0, 6, 1, '2026-10-05 00:01:03.221+00', '2026-10-05 00:01:03.265+00', NULL),
	(6, 6, '7adc43e2f205109cf3bfdb8f972abd4dcd243f2bfb93531933e6b4b6ed31cb13', 'cancelled.csv', 1, 0, 1, 1, '2026-10-05 00:01:03.121+00', '2026-10-05 00:01:03.153+00', '2026-10-05 00:01:03.3+00'),
	(8, 9, '23a82ed8d0b574e77d13af053e75603dbcc7fc7bc558775e90bf91015eb9f8fc', 'open coupons of imported', 1, 0, 1, 1, '2026-10-05 00:01:03.479+00', '2026-10-05 00:01:03.507+00', NULL);


--
-- Data for Name: schedules; Type: TABLE DATA; Schema: ichido; Owner: -
--

INSERT INTO ichido.schedules VALUES
	('scheduled', '{"firings":[{"dueAt":1791158400000,"triggered":false,"state":"fired","notBefore":0,"giveUpAt":1791763200000,"begunAt":1791158460105,"token":null,"failures":0,"error":null,"skippedBecause":null}],"watchedUntil":1791158460087}');


--
-- Data for Name: snapshots; Type: TABLE DATA; Schema: ichido; Owner: -
--

INSERT INTO ichido.snapshots OVERRIDING SYSTEM VALUE VALUES
	(1, 1, '\xdaaecf7ed70f7fcfe5dc6830318ee622a5914c021013aea4aee1a19fb0639060', '{"campaign":"scheduled","grain":"event","timezone":"Asia/Tokyo","transactional":false,"sender":{"name":"Example Shop","address":"1-1 Chiyoda, Tokyo","contact":"help@shop.example"},"publicUrl":"https://promo.shop.example","coupon":{"currency":"JPY","amount":500,"validFor":"10d"},"messages":[{"id":"push","steps":[{"channel":"push","type":"webhook","address":null,"content":{"body":"Before {{ member_id }} {{ name }} {{ coupon.code }}"},"frozen":null}]}],"timing":{}}', '2027-01-02 03:09:30.619522+00'),
	(3, 3, '\xf3ec750f47f19d835e6894044520043da1d7c2e93e9b62df0e4441206be7ae6e', '{"campaign":"sale","grain":"month","timezone":"Asia/Tokyo","transactional":false,"sender":{"name":"Example Shop","address":"1-1 Chiyoda, Tokyo","contact":"help@shop.example"},"publicUrl":"https://promo.shop.example","coupon":{"currency":"JPY","amount":2000,"percent":10,"validUntil":"2026-10-31"},"messages":[{"id":"app","steps":[{"channel":"app","type":"webhook","address":null,"content":{"payload":{"user":"{{ member_id }}","greeting":"Before {{ name }}","reward":{"code":"{{ coupon.code }}","most":"{{ coupon.amount }}"},"stop":"{{ unsubscribe_url }}"}},"frozen":null}]},{"id":"smtp","steps":[{"channel":"smtp","type":"smtp","address":"email","content":{"subject":"{{ name }}様へのセール","body":"Before {{ member_id }} {{ name }} {{ coupon.code }}","html":"<p>{{ name }}: {{ coupon.amount | money }}, {{ coupon.expires_at | date: ''%Y年%-m月%-d日 %H:%M'' }}</p>"},"frozen":{"from":"Example Shop <news@shop.example>"}}]},{"id":"twilio","steps":[{"channel":"twilio","type":"twilio","address":"phone","content":{"body":"Before {{ member_id }} {{ name }} {{ coupon.code }}"},"frozen":{"from":"+15005550001","maxSegments":5}},{"channel":"fcm","type":"fcm","address":"push_token","content":{"title":"Sale","body":"Before {{ member_id }} {{ name }} {{ coupon.code }}"},"frozen":null}]},{"id":"slack","steps":[{"channel":"slack","type":"slack","address":null,"content":{"body":"Before {{ member_id }} {{ name }} {{ coupon.code }}"},"frozen":null}]}],"timing":{"startAt":1791169200000}}', '2027-01-02 03:09:32.231234+00'),
	(4, 4, '\x6126950cc6b70dbdc7f2b10e53d6094f13edcc712baebfb854a0ea5800cdb479', '{"campaign":"held","grain":"ever","timezone":"Asia/Tokyo","transactional":false,"sender":{"name":"Example Shop","address":"1-1 Chiyoda, Tokyo","contact":"help@shop.example"},"publicUrl":"https://promo.shop.example","coupon":{"currency":"JPY","amount":500,"validFor":"10d"},"messages":[{"id":"locked","steps":[{"channel":"locked","type":"webhook","address":null,"content":{"body":"Before {{ member_id }} {{ name }} {{ coupon.code }}"},"frozen":null}]}],"timing":{}}', '2027-01-02 03:09:32.84225+00'),
	(5, 5, '\xc8ab30412a34971f9da27da5162c6daf741ec11a74e983fbaf78b123afdf4a0c', '{"campaign":"paused","grain":"ever","timezone":"Asia/Tokyo","transactional":false,"sender":{"name":"Example Shop","address":"1-1 Chiyoda, Tokyo","contact":"help@shop.example"},"publicUrl":"https://promo.shop.example","coupon":{"currency":"JPY","amount":500,"validFor":"10d"},"messages":[{"id":"push","steps":[{"channel":"push","type":"webhook","address":null,"content":{"body":"Before {{ member_id }} {{ name }} {{ coupon.code }}"},"frozen":null}]}],"timing":{}}', '2027-01-02 03:09:33.483324+00'),
	(6, 6, '\x2e8f3ba7ff9db42758170719880158ae29f1d557f7685a6aaa51f738ebb866ce', '{"campaign":"cancelled","grain":"ever","timezone":"Asia/Tokyo","transactional":false,"sender":{"name":"Example Shop","address":"1-1 Chiyoda, Tokyo","contact":"help@shop.example"},"publicUrl":"https://promo.shop.example","coupon":{"currency":"JPY","amount":500,"validFor":"10d"},"messages":[{"id":"push","steps":[{"channel":"push","type":"webhook","address":null,"content":{"body":"Before {{ member_id }} {{ name }} {{ coupon.code }}"},"frozen":null}]}],"timing":{}}', '2027-01-02 03:09:33.585928+00'),
	(7, 7, '\xfa33151dc6acf78a1fffede12d6b2de4d7f9440763e5b95cb5f1b53e59edd12b', '{"campaign":"experiment","grain":"ever","timezone":"Asia/Tokyo","transactional":false,"sender":{"name":"Example Shop","address":"1-1 Chiyoda, Tokyo","contact":"help@shop.example"},"publicUrl":"https://promo.shop.example","coupon":{"currency":"JPY","amount":500,"validFor":"10d"},"messages":[{"id":"push","steps":[{"channel":"push","type":"webhook","address":null,"content":{"body":"Before {{ member_id }} {{ name }} {{ coupon.code }}"},"frozen":null}]}],"holdout":30,"variants":[{"name":"fixed","weight":1,"coupon":{"currency":"JPY","amount":500,"validFor":"10d"},"messages":[{"id":"push","steps":[{"channel":"push","type":"webhook","address":null,"content":{"body":"Before {{ member_id }} {{ name }} {{ coupon.code }}"},"frozen":null}]}]},{"name":"share","weight":1,"coupon":{"currency":"JPY","amount":900,"validFor":"10d","percent":5},"messages":[{"id":"push","steps":[{"channel":"push","type":"webhook","address":null,"content":{"body":"Before {{ member_id }} {{ name }} {{ coupon.code }}"},"frozen":null}]}]}],"timing":{}}', '2027-01-02 03:09:33.682401+00'),
	(8, 8, '\xbd93cdd7d9a7730d9f43508541c62a91b51208ccc1a2287dcd474b3c84474ca9', '{"campaign":"imported","grain":"ever","timezone":"Asia/Tokyo","transactional":false,"sender":{"name":"Example Shop","address":"1-1 Chiyoda, Tokyo","contact":"help@shop.example"},"publicUrl":"https://promo.shop.example","coupon":{"currency":"JPY","amount":500,"validFor":"10d"},"messages":[{"id":"push","steps":[{"channel":"push","type":"webhook","address":null,"content":{"body":"Before {{ member_id }} {{ name }} {{ coupon.code }}"},"frozen":null}]}],"timing":{}}', '2027-01-02 03:09:33.876765+00'),
	(9, 9, '\xf61e8aef4da554a1323dfca5e5e56ad20ded9d47304617e57dc95e599e384774', '{"campaign":"reminder","grain":"ever","timezone":"Asia/Tokyo","transactional":false,"sender":{"name":"Example Shop","address":"1-1 Chiyoda, Tokyo","contact":"help@shop.example"},"publicUrl":"https://promo.shop.example","coupon":null,"messages":[{"id":"push","steps":[{"channel":"push","type":"webhook","address":null,"content":{"body":"Before {{ member_id }} {{ name }} {{ coupon.code }}"},"frozen":null}]}],"reminds":{"campaign":"imported","withinMs":2592000000,"terms":{"currency":"JPY","amount":500,"validFor":"10d"}},"timing":{}}', '2027-01-02 03:09:33.941289+00'),
	(10, 10, '\x25956b008da3ff6abe8a799e7889688d847e4ca2a7c709c3be1aa20f04325164', '{"campaign":"welcome","grain":"event","timezone":"Asia/Tokyo","transactional":false,"sender":{"name":"Example Shop","address":"1-1 Chiyoda, Tokyo","contact":"help@shop.example"},"publicUrl":"https://promo.shop.example","coupon":{"currency":"USD","amount":500,"codeFrom":"code"},"messages":[{"id":"push","steps":[{"channel":"push","type":"webhook","address":null,"content":{"body":"Before {{ member_id }} {{ name }} {{ coupon.code }}"},"frozen":null}]}],"timing":{}}', '2027-01-02 03:09:34.009909+00'),
	(11, 11, '\xd9a4cfc8a0b3133ad39842faadf495156be3decc756a942f49eb3c3ed38d5245', '{"campaign":"interrupted","grain":"ever","timezone":"Asia/Tokyo","transactional":false,"sender":{"name":"Example Shop","address":"1-1 Chiyoda, Tokyo","contact":"help@shop.example"},"publicUrl":"https://promo.shop.example","coupon":{"currency":"JPY","amount":500,"validFor":"10d"},"messages":[{"id":"push","steps":[{"channel":"push","type":"webhook","address":null,"content":{"body":"Before {{ member_id }} {{ name }} {{ coupon.code }}"},"frozen":null}]}],"timing":{}}', '2027-01-02 03:09:34.296705+00'),
	(2, 2, '\x8c0a232fd91a6018d1e15c3d14e97023fb8fbee15dcb61c42e82fe328a7a1f24', '{"campaign":"birthday","grain":"year","timezone":"Asia/Tokyo","transactional":false,"sender":{"name":"Example Shop","address":"1-1 Chiyoda, Tokyo","contact":"help@shop.example"},"publicUrl":"https://promo.shop.example","coupon":{"currency":"JPY","amount":{"by":"rank","values":{"gold":1000},"default":300},"minSpend":2000,"validFor":"30d","budget":100000},"messages":[{"id":"push","steps":[{"channel":"push","type":"webhook","address":null,"content":{"title":"お誕生日","body":"Before {{ member_id }} {{ name }} {{ coupon.code }}"},"frozen":null}]},{"id":"resend","steps":[{"channel":"resend","type":"resend","address":"email","content":{"subject":"お誕生日おめでとう","body":"Before {{ member_id }} {{ name }} {{ coupon.code }}"},"frozen":{"from":"Example Shop <news@shop.example>"}}]},{"id":"twilio","steps":[{"channel":"twilio","type":"twilio","address":"phone","content":{"body":"Before {{ member_id }} {{ name }} {{ coupon.code }}"},"frozen":{"from":"+15005550001","maxSegments":5}}]},{"id":"line","steps":[{"channel":"line","type":"line","address":"line_user_id","content":{"body":"Before {{ member_id }} {{ name }} {{ coupon.code }}"},"frozen":null}]}],"timing":{}}', '2027-01-02 03:09:30.900941+00');


--
-- Data for Name: tallies; Type: TABLE DATA; Schema: ichido; Owner: -
--

INSERT INTO ichido.tallies VALUES
	(1, 'push', 'pending', '', 12, 2),
	(1, 'push', 'pending', '', 9, -2),
	(1, 'push', 'sending', '', 9, 2),
	(1, 'push', 'sending', '', 12, -2),
	(1, 'push', 'sent', '', 12, 2),
	(2, 'line', 'pending', '', 11, 10),
	(2, 'push', 'pending', '', 11, 10),
	(2, 'resend', 'pending', '', 11, 10),
	(2, 'twilio', 'pending', '', 11, 10),
	(2, 'push', 'pending', '', 6, -10),
	(2, 'push', 'sending', '', 6, 10),
	(2, 'twilio', 'pending', '', 7, -8),
	(2, 'push', 'pending', 'no_answer', 7, 1),
	(2, 'push', 'pending', 'throttled', 7, 1),
	(2, 'push', 'sending', '', 7, -10),
	(2, 'push', 'sent', '', 7, 7),
	(2, 'push', 'failed', 'rejected', 7, 1),
	(2, 'line', 'pending', '', 10, -10),
	(2, 'resend', 'sending', '', 12, 9),
	(2, 'line', 'sending', '', 10, 1),
	(2, 'resend', 'sent', '', 12, 1),
	(2, 'twilio', 'sending', '', 7, 6),
	(2, 'resend', 'pending', '', 12, -10),
	(2, 'twilio', 'unknown', 'no_answer', 6, 1),
	(2, 'twilio', 'failed', 'rejected', 6, 1),
	(2, 'twilio', 'sending', '', 6, -8),
	(2, 'twilio', 'sent', '', 6, 6),
	(2, 'resend', 'pending', 'no_answer', 6, 1),
	(3, 'slack', 'pending', '', 6, -6),
	(2, 'resend', 'sending', '', 6, -8),
	(2, 'resend', 'sent', '', 6, 7),
	(3, 'smtp', 'pending', '', 6, -8),
	(3, 'smtp', 'pending', 'not_started', 6, 6),
	(3, 'smtp', 'sending', '', 6, 0),
	(3, 'smtp', 'skipped', 'coupon_redeemed', 6, 1),
	(3, 'smtp', 'skipped', 'coupon_void', 6, 1),
	(3, 'slack', 'sending', '', 6, 0),
	(3, 'slack', 'pending', 'not_started', 6, 3),
	(2, 'resend', 'sending', '', 7, -1),
	(2, 'resend', 'sent', '', 7, 1),
	(2, 'twilio', 'sent', '', 7, 2),
	(3, 'slack', 'pending', '', 7, -2),
	(3, 'slack', 'pending', 'not_started', 7, 2),
	(3, 'slack', 'sending', '', 7, 0),
	(2, 'line', 'sending', '', 11, -1),
	(2, 'line', 'sent', '', 11, 1),
	(2, 'twilio', 'pending', '', 5, -2),
	(2, 'twilio', 'sending', '', 5, 2),
	(3, 'app', 'pending', '', 11, -8),
	(3, 'app', 'pending', 'not_started', 11, 6),
	(3, 'app', 'sending', '', 11, 0),
	(3, 'app', 'skipped', 'coupon_redeemed', 11, 1),
	(3, 'app', 'skipped', 'coupon_void', 11, 1),
	(3, 'fcm', 'pending', 'not_started', 5, 1),
	(3, 'fcm', 'sending', 'fell_back', 5, -1),
	(4, 'locked', 'pending', '', 11, -1),
	(4, 'locked', 'sending', '', 11, 1),
	(5, 'push', 'pending', '', 11, 1),
	(9, 'push', 'pending', '', 11, 1),
	(11, 'push', 'pending', '', 11, 1),
	(2, 'line', 'pending', 'no_answer', 10, 1),
	(2, 'line', 'sent', '', 10, 8),
	(2, 'twilio', 'sent', '', 10, -1),
	(2, 'twilio', 'sent', 'delivered', 10, 1),
	(3, 'app', 'pending', '', 12, 8),
	(3, 'slack', 'pending', '', 12, 8),
	(3, 'smtp', 'pending', '', 12, 8),
	(3, 'twilio', 'pending', '', 12, 8),
	(3, 'twilio', 'pending', '', 8, -8),
	(3, 'twilio', 'sending', '', 8, 0),
	(3, 'twilio', 'skipped', 'coupon_redeemed', 8, 1),
	(3, 'twilio', 'skipped', 'coupon_void', 8, 1),
	(3, 'fcm', 'pending', 'fell_back', 8, 0),
	(3, 'fcm', 'sending', 'fell_back', 8, 1),
	(3, 'app', 'pending', 'not_started', 8, -1),
	(3, 'app', 'skipped', 'erased', 8, 1),
	(3, 'slack', 'pending', 'not_started', 8, -1),
	(3, 'slack', 'skipped', 'erased', 8, 1),
	(3, 'smtp', 'pending', 'not_started', 8, -1),
	(3, 'smtp', 'skipped', 'erased', 8, 1),
	(3, 'twilio', 'pending', 'not_started', 8, 4),
	(3, 'twilio', 'skipped', 'erased', 8, 1),
	(3, 'slack', 'skipped', 'coupon_void', 6, 1),
	(3, 'slack', 'skipped', 'coupon_redeemed', 6, 1),
	(3, 'slack', 'skipped', 'opted_out', 6, 1),
	(4, 'locked', 'pending', '', 6, 1),
	(4, 'locked', 'pending', 'credentials', 6, 1),
	(4, 'locked', 'sending', '', 6, -1),
	(7, 'push', 'pending', '', 6, 4),
	(7, 'push', 'skipped', 'holdout', 6, 2),
	(6, 'push', 'pending', '', 6, 0),
	(6, 'push', 'cancelled', 'cancelled', 6, 1),
	(8, 'push', 'skipped', 'imported', 6, 1),
	(10, 'push', 'pending', '', 6, 1),
	(2, 'line', 'pending', '', 4, 1),
	(2, 'push', 'pending', '', 4, 1),
	(2, 'resend', 'pending', '', 4, 1),
	(2, 'twilio', 'pending', '', 4, 1),
	(2, 'line', 'pending', '', 1, -1),
	(2, 'line', 'sending', '', 1, 1);
INSERT INTO ichido.tallies VALUES
	(2, 'push', 'pending', '', 5, -1),
	(2, 'push', 'sending', '', 5, 1),
	(2, 'resend', 'pending', '', 0, -1),
	(2, 'resend', 'sending', '', 0, 1),
	(2, 'twilio', 'pending', '', 2, -1),
	(2, 'twilio', 'sending', '', 2, 1);


--
-- Name: audit_id_seq; Type: SEQUENCE SET; Schema: ichido; Owner: -
--

SELECT pg_catalog.setval('ichido.audit_id_seq', 4, true);


--
-- Name: campaigns_id_seq; Type: SEQUENCE SET; Schema: ichido; Owner: -
--

SELECT pg_catalog.setval('ichido.campaigns_id_seq', 13, true);


--
-- Name: cohorts_id_seq; Type: SEQUENCE SET; Schema: ichido; Owner: -
--

SELECT pg_catalog.setval('ichido.cohorts_id_seq', 11, true);


--
-- Name: coupon_events_id_seq; Type: SEQUENCE SET; Schema: ichido; Owner: -
--

SELECT pg_catalog.setval('ichido.coupon_events_id_seq', 6, true);


--
-- Name: failure_outbox_id_seq; Type: SEQUENCE SET; Schema: ichido; Owner: -
--

SELECT pg_catalog.setval('ichido.failure_outbox_id_seq', 2, true);


--
-- Name: history_id_seq; Type: SEQUENCE SET; Schema: ichido; Owner: -
--

SELECT pg_catalog.setval('ichido.history_id_seq', 47, true);


--
-- Name: opt_outs_id_seq; Type: SEQUENCE SET; Schema: ichido; Owner: -
--

SELECT pg_catalog.setval('ichido.opt_outs_id_seq', 8, true);


--
-- Name: queue_id_seq; Type: SEQUENCE SET; Schema: ichido; Owner: -
--

SELECT pg_catalog.setval('ichido.queue_id_seq', 35, true);


--
-- Name: runs_id_seq; Type: SEQUENCE SET; Schema: ichido; Owner: -
--

SELECT pg_catalog.setval('ichido.runs_id_seq', 11, true);


--
-- Name: snapshots_id_seq; Type: SEQUENCE SET; Schema: ichido; Owner: -
--

SELECT pg_catalog.setval('ichido.snapshots_id_seq', 13, true);


--
-- Name: audience_omissions audience_omissions_pkey; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.audience_omissions
    ADD CONSTRAINT audience_omissions_pkey PRIMARY KEY (audience_id, page, line);


--
-- Name: audience_pages audience_pages_pkey; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.audience_pages
    ADD CONSTRAINT audience_pages_pkey PRIMARY KEY (audience_id, page);


--
-- Name: audiences audiences_pkey; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.audiences
    ADD CONSTRAINT audiences_pkey PRIMARY KEY (id);


--
-- Name: audit audit_pkey; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (id);


--
-- Name: campaigns campaigns_name_key; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.campaigns
    ADD CONSTRAINT campaigns_name_key UNIQUE (name);


--
-- Name: campaigns campaigns_pkey; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.campaigns
    ADD CONSTRAINT campaigns_pkey PRIMARY KEY (id);


--
-- Name: chunks chunks_pkey; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.chunks
    ADD CONSTRAINT chunks_pkey PRIMARY KEY (run_id, index);


--
-- Name: claims claims_pkey; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.claims
    ADD CONSTRAINT claims_pkey PRIMARY KEY (token);


--
-- Name: cohorts cohorts_campaign_id_period_key; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.cohorts
    ADD CONSTRAINT cohorts_campaign_id_period_key UNIQUE (campaign_id, period);


--
-- Name: cohorts cohorts_pkey; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.cohorts
    ADD CONSTRAINT cohorts_pkey PRIMARY KEY (id);


--
-- Name: contacts contacts_pkey; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.contacts
    ADD CONSTRAINT contacts_pkey PRIMARY KEY (member_id);


--
-- Name: coupon_events coupon_events_pkey; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.coupon_events
    ADD CONSTRAINT coupon_events_pkey PRIMARY KEY (grant_id, id);


--
-- Name: coupon_tallies coupon_tallies_pkey; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.coupon_tallies
    ADD CONSTRAINT coupon_tallies_pkey PRIMARY KEY (cohort_id, variant, state, expires_at, shard);


--
-- Name: deliveries deliveries_pkey; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (grant_id, message);


--
-- Name: failure_outbox failure_outbox_pkey; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.failure_outbox
    ADD CONSTRAINT failure_outbox_pkey PRIMARY KEY (id);


--
-- Name: grants grants_pkey; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.grants
    ADD CONSTRAINT grants_pkey PRIMARY KEY (id);


--
-- Name: history history_pkey; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.history
    ADD CONSTRAINT history_pkey PRIMARY KEY (grant_id, id);


--
-- Name: holds holds_pkey; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.holds
    ADD CONSTRAINT holds_pkey PRIMARY KEY (channel);


--
-- Name: installation installation_pkey; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.installation
    ADD CONSTRAINT installation_pkey PRIMARY KEY (singleton);


--
-- Name: migrations migrations_pkey; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);


--
-- Name: grants once; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.grants
    ADD CONSTRAINT once UNIQUE (campaign_id, member_id, period);


--
-- Name: opt_outs opt_outs_pkey; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.opt_outs
    ADD CONSTRAINT opt_outs_pkey PRIMARY KEY (id);


--
-- Name: pauses pauses_pkey; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.pauses
    ADD CONSTRAINT pauses_pkey PRIMARY KEY (campaign);


--
-- Name: queue queue_pkey; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.queue
    ADD CONSTRAINT queue_pkey PRIMARY KEY (id);


--
-- Name: rate_slots rate_slots_pkey; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.rate_slots
    ADD CONSTRAINT rate_slots_pkey PRIMARY KEY (channel);


--
-- Name: refusals refusals_pkey; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.refusals
    ADD CONSTRAINT refusals_pkey PRIMARY KEY (key);


--
-- Name: runs runs_cohort_id_digest_key; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.runs
    ADD CONSTRAINT runs_cohort_id_digest_key UNIQUE (cohort_id, digest);


--
-- Name: runs runs_pkey; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);


--
-- Name: schedules schedules_pkey; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.schedules
    ADD CONSTRAINT schedules_pkey PRIMARY KEY (campaign);


--
-- Name: snapshots snapshots_campaign_id_digest_key; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.snapshots
    ADD CONSTRAINT snapshots_campaign_id_digest_key UNIQUE (campaign_id, digest);


--
-- Name: snapshots snapshots_pkey; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.snapshots
    ADD CONSTRAINT snapshots_pkey PRIMARY KEY (id);


--
-- Name: tallies tallies_pkey; Type: CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.tallies
    ADD CONSTRAINT tallies_pkey PRIMARY KEY (cohort_id, channel, state, reason, shard);


--
-- Name: codes; Type: INDEX; Schema: ichido; Owner: -
--

CREATE UNIQUE INDEX codes ON ichido.grants USING btree (ichido.code_key(code));


--
-- Name: deliveries_by_reason; Type: INDEX; Schema: ichido; Owner: -
--

CREATE INDEX deliveries_by_reason ON ichido.deliveries USING btree (reason, grant_id) WHERE (reason IS NOT NULL);


--
-- Name: opt_outs_in_force; Type: INDEX; Schema: ichido; Owner: -
--

CREATE UNIQUE INDEX opt_outs_in_force ON ichido.opt_outs USING btree (subject, kind, member_id, channel) NULLS NOT DISTINCT WHERE (removed_at IS NULL);


--
-- Name: opt_outs_of_member; Type: INDEX; Schema: ichido; Owner: -
--

CREATE INDEX opt_outs_of_member ON ichido.opt_outs USING btree (member_id);


--
-- Name: queue_order; Type: INDEX; Schema: ichido; Owner: -
--

CREATE INDEX queue_order ON ichido.queue USING btree (channel, priority, due_at, id);


--
-- Name: refusals_by_age; Type: INDEX; Schema: ichido; Owner: -
--

CREATE INDEX refusals_by_age ON ichido.refusals USING btree (at);


--
-- Name: replaced_codes; Type: INDEX; Schema: ichido; Owner: -
--

CREATE INDEX replaced_codes ON ichido.coupon_events USING btree (ichido.code_key(code)) WHERE (kind = 'reissued'::text);


--
-- Name: deliveries follow_inserts; Type: TRIGGER; Schema: ichido; Owner: -
--

CREATE TRIGGER follow_inserts AFTER INSERT ON ichido.deliveries REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION ichido.follow_deliveries();


--
-- Name: grants follow_inserts; Type: TRIGGER; Schema: ichido; Owner: -
--

CREATE TRIGGER follow_inserts AFTER INSERT ON ichido.grants REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION ichido.follow_grants();


--
-- Name: deliveries follow_updates; Type: TRIGGER; Schema: ichido; Owner: -
--

CREATE TRIGGER follow_updates AFTER UPDATE ON ichido.deliveries REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION ichido.follow_deliveries();


--
-- Name: grants follow_updates; Type: TRIGGER; Schema: ichido; Owner: -
--

CREATE TRIGGER follow_updates AFTER UPDATE ON ichido.grants REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION ichido.follow_grants();


--
-- Name: history post_failures; Type: TRIGGER; Schema: ichido; Owner: -
--

CREATE TRIGGER post_failures AFTER INSERT ON ichido.history FOR EACH ROW WHEN ((new.state = 'failed'::ichido.delivery_state)) EXECUTE FUNCTION ichido.post_failures();


--
-- Name: audience_omissions audience_omissions_audience_id_fkey; Type: FK CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.audience_omissions
    ADD CONSTRAINT audience_omissions_audience_id_fkey FOREIGN KEY (audience_id) REFERENCES ichido.audiences(id) ON DELETE CASCADE;


--
-- Name: audience_pages audience_pages_audience_id_fkey; Type: FK CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.audience_pages
    ADD CONSTRAINT audience_pages_audience_id_fkey FOREIGN KEY (audience_id) REFERENCES ichido.audiences(id) ON DELETE CASCADE;


--
-- Name: chunks chunks_run_id_fkey; Type: FK CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.chunks
    ADD CONSTRAINT chunks_run_id_fkey FOREIGN KEY (run_id) REFERENCES ichido.runs(id) ON DELETE CASCADE;


--
-- Name: cohorts cohorts_campaign_id_fkey; Type: FK CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.cohorts
    ADD CONSTRAINT cohorts_campaign_id_fkey FOREIGN KEY (campaign_id) REFERENCES ichido.campaigns(id);


--
-- Name: runs runs_cohort_id_fkey; Type: FK CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.runs
    ADD CONSTRAINT runs_cohort_id_fkey FOREIGN KEY (cohort_id) REFERENCES ichido.cohorts(id);


--
-- Name: snapshots snapshots_campaign_id_fkey; Type: FK CONSTRAINT; Schema: ichido; Owner: -
--

ALTER TABLE ONLY ichido.snapshots
    ADD CONSTRAINT snapshots_campaign_id_fkey FOREIGN KEY (campaign_id) REFERENCES ichido.campaigns(id);


--
-- PostgreSQL database dump complete
--


