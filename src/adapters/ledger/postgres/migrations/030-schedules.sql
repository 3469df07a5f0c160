-- What each campaign's schedule has fired and has yet to fire.
create table ichido.schedules (
  campaign text collate "C" primary key,
  -- JSON, of bounded size.
  state text not null
) with (fillfactor = 50);
