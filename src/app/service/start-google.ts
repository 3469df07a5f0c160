import type { StartPart } from "../runtime.ts";

/** Google's clients are loaded only if the config has work for them. */
export const startGoogle: StartPart = async (runtime) => {
  const { subscriptions, google } = runtime.context.config;
  const wanted =
    subscriptions.length > 0 ||
    google?.mode === "push" ||
    google?.fanout?.chunkSubscription ||
    google?.deadLetters.topic;
  return wanted ? (await import("./google-work.ts")).startGoogleWork(runtime) : {};
};
