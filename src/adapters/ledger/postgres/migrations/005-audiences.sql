-- An audience that is being checked or admitted. It is removed when its launch ends.
create table ichido.audiences (
  id uuid primary key,
  -- Set on one that waits to be launched: what was previewed, as JSON.
  plan text,
  created_at timestamptz not null default now()
);

-- A page of rows is one database row, with a line of text per member in each column.
create table ichido.audience_pages (
  audience_id uuid not null references ichido.audiences on delete cascade,
  page int not null,
  member_ids text collate "C" not null,
  lines text not null,
  -- The keys of the members' coupon codes, where the audience brings them.
  codes text collate "C" not null,
  members text collate "C" not null,
  primary key (audience_id, page)
);
-- Pages are read once or twice: compressing them would cost more than it saves.
alter table ichido.audience_pages
  alter member_ids set storage external, alter lines set storage external, alter members set storage external;

-- Rows that are not admitted: bad ones, and repeats, which have no problem to report.
create table ichido.audience_omissions (
  audience_id uuid not null references ichido.audiences on delete cascade,
  page int not null,
  line int not null,
  problem text,
  fields text,
  primary key (audience_id, page, line)
);
