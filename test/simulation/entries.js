/** Of every campaign, under the names that the ledger stores. */
export async function entriesOf({ records }) {
  const entries = [];
  for (const campaign of await records.campaigns())
    for await (const batch of records.entries({ campaign })) entries.push(...batch);
  return entries;
}
