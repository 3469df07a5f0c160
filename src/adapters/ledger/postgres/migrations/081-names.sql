-- The names that campaigns and channels have had, as JSON. Every other table keeps using the first name.
create table ichido.names (
  only_row boolean primary key default true check (only_row),
  history text not null
);
