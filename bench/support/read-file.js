// Reads and cleans the audience file that it is given. Prints how many members it found, and how quickly.
import { openAudienceFile } from "../../dist/adapters/audiences/files/file.js";

let members = 0;
const startedAt = performance.now();
for await (const batch of openAudienceFile(process.argv[2], { timezone: "Asia/Tokyo" }).batches()) {
  for (const row of batch) if (row.member) members++;
}
console.log(JSON.stringify({ members, millis: performance.now() - startedAt }));
