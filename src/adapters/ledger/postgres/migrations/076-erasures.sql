-- Who must not be admitted or stored again. See domain/consent/erasure.ts.
create table ichido.erasures (
  owner text collate "C" primary key,
  -- Only Ichido can work the key out, so it is null until the first search.
  key text collate "C",
  addresses json not null default '[]',
  member_id text collate "C"
);
create index erasures_by_key on ichido.erasures (key);

-- The audit log knows the members who were erased through the API before they had any grant.
insert into ichido.erasures (owner)
select member_id from ichido.grants where erased_at is not null
union
select details->>'member' from ichido.audit
where action = 'eraseMember' and outcome = 'done' and details->>'member' is not null;

create table ichido.erasure_state (
  version int not null,
  addresses boolean not null,
  lifted boolean not null
) with (fillfactor = 10);
insert into ichido.erasure_state select (exists (select from ichido.erasures))::int, false, false;

-- Admissions share this lock, and a change to the erasures takes it alone. The number is "erased" in ASCII.
create function ichido.erasure_lock() returns bigint language sql immutable return 111541935629668;

create function ichido.erasure_version(writing boolean) returns int language plpgsql as $$
begin
  if writing then
    perform pg_advisory_xact_lock_shared(ichido.erasure_lock());
  end if;
  return (select version from ichido.erasure_state);
end $$;

-- Left to itself, the planner would read the whole table for each batch of members.
create function ichido.find_erasures(keys text[]) returns setof ichido.erasures
language plpgsql set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
begin
  return query select * from ichido.erasures where key = any (keys);
end $$;
