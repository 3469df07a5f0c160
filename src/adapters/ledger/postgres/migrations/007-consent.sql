-- A lifted opt-out stays, as the record of when and how consent changed.
create table ichido.opt_outs (
  id bigint generated always as identity primary key,
  at timestamptz not null,
  removed_at timestamptz,
  subject text collate "C" not null,
  kind text not null,
  member_id text collate "C" not null,
  channel text,
  field text,
  source text not null,
  reason text
);
create unique index opt_outs_in_force on ichido.opt_outs (subject, kind, member_id, channel) nulls not distinct
  where removed_at is null;
create index opt_outs_of_member on ichido.opt_outs (member_id);

-- Each member's latest marketing contacts, newest first. Kept only while a frequency cap is set.
create table ichido.contacts (
  member_id text collate "C" primary key,
  grant_ids bigint[] not null,
  times float8[] not null
) with (fillfactor = 70);

create function ichido.find_opt_outs(subjects text[]) returns setof ichido.opt_outs
language plpgsql set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
begin
  return query select * from ichido.opt_outs where subject = any (subjects) and removed_at is null;
end $$;

-- Takes a place under the cap for each member, in one step so that two campaigns cannot both take
-- the last. No member may appear twice. Returns the grants that were refused.
create function ichido.take_contacts(member_ids text[], wanted bigint[], now_ms float8, cap int, per_ms float8, kept int)
returns setof bigint language plpgsql set plan_cache_mode = force_generic_plan as $$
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
