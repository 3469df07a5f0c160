import { liquidTemplates } from "../../src/domain/templates/liquid.ts";

export const templates = liquidTemplates({ timezone: "Asia/Tokyo" });

export const coupon = {
  code: "ABCD-EFGH",
  amount: 1000,
  currency: "JPY",
  expires_at: "2026-10-31T23:59:59+09:00",
};

export const render = (source, variables = {}, destination = "text") =>
  templates.text(source, destination)(variables);
