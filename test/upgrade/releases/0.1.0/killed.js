import { storyClock } from "../../shop.js";
import { launchOf, openWith } from "./story.js";

// The process that before.js kills. It leaves a staged audience, and a claim on each of four channels.

const [library, folder, config, time] = process.argv.slice(2);
const { openIchido } = await import(library);
const shop = { folder, config, clock: storyClock(Number(time)) };
const ichido = await openWith(openIchido, shop, "Before");

await ichido.send({
  ...launchOf(shop, "imported"),
  // The first launch stays staged while this one waits for replies that never come.
  onStaged: () => ichido.send(launchOf(shop, "birthday", "killed")),
});
