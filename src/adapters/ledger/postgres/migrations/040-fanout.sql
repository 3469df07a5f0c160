-- How far each chunk of a fan-out has got. A chunk with no row has not been published.
create table ichido.chunks (
  run_id int not null references ichido.runs on delete cascade,
  index int not null,
  state text not null check (state in ('published', 'short', 'admitted')),
  members int not null,
  primary key (run_id, index)
);

-- Why Pub/Sub messages were refused. Their dead letters do not carry the reason.
create table ichido.refusals (
  key text collate "C" primary key,
  reason text not null,
  at timestamptz not null
);
create index refusals_by_age on ichido.refusals (at);

-- Failed deliveries that the dead-letter topic has not been told of.
create table ichido.failure_outbox (
  id bigint generated always as identity primary key,
  grant_id bigint not null,
  at timestamptz not null,
  held_until timestamptz not null default '-infinity',
  channel text not null,
  reason text not null,
  detail text
);

-- Every failure passes through history, and the plain path from pending to sent does not.
create function ichido.post_failures() returns trigger language plpgsql as $$
begin
  insert into ichido.failure_outbox (grant_id, at, channel, reason, detail)
  values (new.grant_id, new.at, new.channel, new.reason, new.detail);
  return null;
end $$;

create trigger post_failures after insert on ichido.history
  for each row when (new.state = 'failed') execute function ichido.post_failures();
