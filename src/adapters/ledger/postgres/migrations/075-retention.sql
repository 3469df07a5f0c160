-- Retention passes each grant once, in order of admission, so it needs no index on grants.
create table ichido.retention_cursors (
  cohort_id int primary key,
  passed int not null
) with (fillfactor = 50);

-- Grants that were still in use when retention passed them.
create table ichido.retention_rechecks (
  grant_id bigint primary key,
  used_at timestamptz not null
);
create index retention_rechecks_by_use on ichido.retention_rechecks (used_at);

alter table ichido.grants add fields_dropped_at timestamptz;

-- A grant that is given fields again must be looked at again, whichever statement writes them.
create function ichido.recheck_retention() returns trigger language plpgsql as $$
begin
  insert into ichido.retention_rechecks values (new.id, now()) on conflict do nothing;
  return null;
end $$;

create trigger recheck_retention after update of member on ichido.grants
  for each row when (new.fields_dropped_at = old.fields_dropped_at and new.erased_at is null)
  execute function ichido.recheck_retention();
