// The main job, done by Ichido and by each alternative.
import { chooseContenders, inFlightAt } from "../support/contenders.js";
import { interleave, throughput } from "../support/rounds.js";

/** A smaller audience keeps the default run short, but start-up counts for more in it. `--members` holds for all. */
const usualMembers = ({ slow }) => (slow ? 20_000 : 100_000);

export async function run(bench) {
  const { members, rounds = 3, latency = [0, 50] } = bench.options;
  const { contenders, notes } = chooseContenders(bench);
  const tables = [];
  for (const latencyMs of latency) {
    const results = await interleave(contenders, rounds, (contender) =>
      bench.scope(() => trial(bench, contender, members ?? usualMembers(contender), latencyMs)),
    );
    // Each contender is compared with the Ichido that makes as many requests as it does.
    const ichidoLike = (name) => {
      const { perRequest } = contenders.find((contender) => contender.name === name);
      return results.get(perRequest ? `ichido-${perRequest}` : "ichido");
    };
    tables.push({
      title: `send: sink at ${latencyMs} ms, ${inFlightAt(latencyMs)} in flight, median of ${rounds}`,
      columns: {
        name: "Contender",
        members: "Members",
        perSecond: "Per second",
        slowest: "Slowest",
        fastest: "Fastest",
        cpuMicros: "CPU µs each",
        peakMiB: "Peak RSS MiB",
        ratio: ["Ichido ÷ this", 2],
      },
      rows: [...results].map(([name, result]) => {
        const rates = result.samples.map(({ perSecond }) => perSecond);
        const ichido = ichidoLike(name);
        const ratio = ichido && ichido.perSecond / result.perSecond;
        return { name, ...result, slowest: Math.min(...rates), fastest: Math.max(...rates), ratio };
      }),
      notes: [
        "CPU and RSS are the sending process's own, without its database server.",
        "Those that end in -500 post 500 members in a request, and are compared with ichido-500.",
        ...notes,
      ],
    });
  }
  return tables;
}

async function trial(bench, contender, members, latencyMs) {
  const audience = await bench.audience(members);
  const sink = await bench.sink({ members, latencyMs });
  const sender = await contender.prepare(bench, { audience, members, sink, inFlight: inFlightAt(latencyMs) });
  const cost = await bench.run(sender.send);

  await sink.assertEveryoneOnce(contender.name);
  const books = await sender.books?.();
  if (books && books.sent !== members) {
    throw new Error(`${contender.name} recorded ${books.sent} of ${members} messages as sent`);
  }
  return throughput(members, cost);
}
