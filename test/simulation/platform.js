import { SimulatedProcess } from "./process.js";

/** Starts a new process for `work` until one returns something. Now and then one gets SIGTERM. */
export async function keepRunning(world, role, work) {
  const { timeline, dice, weather } = world;
  for (;;) {
    await timeline.sleep(dice.between(0, dice.pick(10, 2000)));
    const process = new SimulatedProcess(world, `${role}${++world.processes}`, world.project);
    const term = new AbortController();
    timeline.after(dice.between(0, dice.pick(200, 20_000)), () => {
      if (process.alive && weather.strike("platform", process.name, ["SIGTERM"]))
        process.resume(() => term.abort());
    });
    const result = await Promise.race([work(process, term.signal), process.crashed]);
    if (process.alive) weather.note(process.name, "exits");
    process.alive = false;
    if (result) return result;
  }
}
