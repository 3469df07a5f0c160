-- Adds a contact for each member whose newest one is still the one that the caller saw, so that two
-- campaigns cannot both take the last place under the cap. No member may appear twice. Returns those written.
create function ichido.add_contacts(member_ids text[], wanted bigint[], seen bigint[], now_ms float8, kept int)
returns setof text language plpgsql set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
begin
  return query
  insert into ichido.contacts as c
  select member_id, array_remove(array[grant_id, newest], null), array[now_ms]
  from unnest(member_ids, wanted, seen) as contact (member_id, grant_id, newest)
  order by member_id collate "C"
  on conflict (member_id) do update
  set grant_ids = (excluded.grant_ids[1] || c.grant_ids)[:kept], times = (now_ms || c.times)[:kept]
  -- An upsert shows only the proposed row here, so that row carries the contact that was seen.
  where c.grant_ids[1] = excluded.grant_ids[2]
  returning c.member_id;
end $$;
