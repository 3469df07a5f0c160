-- The provider account that a delivery in doubt was sent to, and that a claim's worker sends to.
alter table ichido.deliveries add column uncertain_receiver text;
alter table ichido.claims add column receiver text;
