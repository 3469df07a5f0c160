create view ichido.spelling_progress as
  select c.id, c.campaign_id as "campaignId", c.grants,
    coalesce((select grants from ichido.spelled_cohorts where cohort_id = c.id), 0) as spelled
  from ichido.cohorts c;

-- Each event's admission needs the next functions. As functions, they are planned once and join its other statements.

-- In one order for all, so that two writers with rows in common cannot deadlock.
create function ichido.note_spellings(campaign int, headings text[], texts text[]) returns void
language plpgsql set plan_cache_mode = force_generic_plan as $$
begin
  insert into ichido.spellings
  select heading, campaign, text from unnest(headings, texts) as s (heading, text)
  order by heading collate "C", text collate "C" on conflict do nothing;
end $$;

-- For the ids that this transaction has just admitted, so that nobody has to read them back.
create function ichido.spell_new_grants(cohort int, added int, headings text[], texts text[]) returns void
language plpgsql set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
  progress ichido.spelling_progress;
begin
  select * into strict progress from ichido.spelling_progress where id = cohort;
  perform ichido.note_spellings(progress."campaignId", headings, texts);
  if progress.grants = progress.spelled + added then
    insert into ichido.spelled_cohorts values (cohort, progress.grants)
    on conflict (cohort_id) do update set grants = excluded.grants;
  end if;
end $$;

-- The cohorts that may hold a grant in one of a batch's periods, unless all their grants are from its own run.
-- With them come the campaign's spellings under the given headings.
create function ichido.rivals(campaign text, cohort_period text, run int, headings text[]) returns json
language plpgsql set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
  pinned int := (select id from ichido.campaigns where name = campaign);
begin
  return json_build_object(
    'cohorts', array(
      select (select to_json(progress) from ichido.spelling_progress progress where id = c.id) from ichido.cohorts c
      where c.campaign_id = pinned and (c.period in (cohort_period, '') or cohort_period = '')
        and c.grants > coalesce((select admitted from ichido.runs where id = run and cohort_id = c.id), 0)
    ),
    'styles', array(
      select json_build_object('heading', s.heading, 'text', s.text) from unnest(headings) as wanted,
        lateral (select * from ichido.spellings where heading = wanted and campaign_id = pinned offset 0) s
    )
  );
end $$;
