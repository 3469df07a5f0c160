-- The one row that says which ledger this is. Idempotency keys and signed links derive from it.
create table ichido.installation (
  singleton boolean primary key default true check (singleton),
  id uuid not null default gen_random_uuid(),
  secret text not null default gen_random_uuid()::text || gen_random_uuid()::text,
  created_at timestamptz not null default now()
);

insert into ichido.installation default values;
