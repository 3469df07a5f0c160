import { seededRandom } from "../../src/tools/drill/seeded-random.ts";

/** Every choice in a history comes from here. */
export function dice(seed) {
  const random = seededRandom(seed);
  const between = (least, most) => least + Math.floor(random() * (most - least + 1));
  return {
    random,
    between,
    chance: (probability) => random() < probability,
    pick: (...choices) => choices[between(0, choices.length - 1)],
  };
}
