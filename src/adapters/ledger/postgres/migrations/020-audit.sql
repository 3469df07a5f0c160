-- Who did what. A row is written before its action starts, and gets its outcome afterwards.
create table ichido.audit (
  id bigint generated always as identity primary key,
  at timestamptz not null,
  actor text not null,
  action text not null,
  details jsonb not null,
  outcome text not null
);
