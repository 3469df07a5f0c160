-- How member ids are spelled, so that look-alikes can be found. See domain/members/spellings.ts.
create table ichido.spellings (
  heading text collate "C" not null,
  -- 0 for the ids of opt-outs.
  campaign_id int not null,
  text text collate "C" not null,
  primary key (heading, campaign_id, text)
);

-- How many of a cohort's grants have their spellings noted. The rest are noted when somebody needs them:
-- those from an older Ichido, and a launch's ids that follow no style.
create table ichido.spelled_cohorts (
  cohort_id int primary key,
  grants int not null
) with (fillfactor = 50);

alter table ichido.opt_outs add spelled boolean not null default false;
create index opt_outs_to_spell on ichido.opt_outs (id) where not spelled;

-- Look-alikes that one file has held, and that are therefore two people. Each pair is stored in both orders.
create table ichido.member_pairs (
  member_id text collate "C" not null,
  other_id text collate "C" not null,
  primary key (member_id, other_id)
);
