const FAULTS = [
  "request lost",
  "reply lost",
  "reply lost",
  "reply too late",
  "500 after delivering",
  "503 after delivering",
  "408 after delivering",
  "503",
  "429",
  "400",
  "provider outage",
];
const OUTAGES = ["refusing", "401", "swallowing replies"];

const reply = (status, retryAfter) => ({
  kind: "reply",
  status,
  header: (name) => (name === "retry-after" ? retryAfter : undefined),
  text: () => "",
});
const failure = (written, code) => ({ kind: "failure", written, code });

/** Both channels' provider and the network before it. It keeps its own books and never asks the ledger. */
export class Provider {
  /** `{ channel, memberId, key, body, code, account, claimedAt, delivered, answer, readInTime }` for each request. */
  requests = [];
  #world;
  #firstSeen = new Map();
  #outages = new Map();

  constructor(world) {
    this.#world = world;
  }

  /** What an `HttpClient` promises: an answer by the deadline, and `written: false` only if that is certain. */
  exchange(sender, channel, { path, headers, body }, timeoutMs) {
    const { timeline, dice, scenario, weather, witness } = this.#world;
    const deadline = timeline.now + timeoutMs;
    const { member_id: memberId, coupon } = JSON.parse(body);
    const key = headers[headers.indexOf("idempotency-key") + 1];
    const request = {
      channel,
      memberId,
      key,
      body,
      code: coupon.code,
      account: path,
      claimedAt: witness.claimedAt(sender, memberId, channel),
      delivered: false,
    };
    this.requests.push(request);

    return new Promise((resolve) => {
      const read = (result) => {
        request.readInTime = timeline.now < deadline;
        resolve(result);
      };
      const answer = (result, late) => {
        const bare = result.status === 503 && result.header("retry-after") === undefined;
        request.answer = bare ? "bare 503" : (result.status ?? result.code);
        const got = request.delivered ? "delivered" : "not delivered";
        weather.note(sender.name, `${memberId} on ${channel}: ${got}, answer ${request.answer}`);
        const delayMs = late ? deadline - timeline.now : dice.between(0, scenario.providerMs);
        timeline.after(Math.max(0, delayMs), () => sender.resume(() => read(result)));
      };
      const leave = () => {
        if (timeline.now >= deadline) read(failure(false, "timeout"));
        else this.#serve(request, sender, answer);
      };
      // A connection comes first, so a process can crash or freeze between deciding to send and sending.
      timeline.after(dice.between(0, 3), () => sender.resume(leave));
    });
  }

  #serve(request, sender, answer) {
    const { timeline, dice, weather } = this.#world;
    let fault = weather.strike("provider", sender.name, FAULTS);
    if (fault === "provider outage")
      this.#outages.set(request.channel, {
        kind: dice.pick(...OUTAGES),
        until: timeline.now + weather.troubleMs(),
      });
    const outage = this.#outages.get(request.channel);
    if (timeline.now < outage?.until) fault = outage.kind;

    if (fault === "refusing") return answer(failure(false, "ECONNREFUSED"));
    if (fault === "request lost") return answer(failure(true, "timeout"), true);
    if (fault === "503") return answer(reply(503, "0"));
    if (Number(fault)) return answer(reply(Number(fault)));
    this.#deliver(request);
    if (fault === "reply lost") return answer(failure(true, "ECONNRESET"));
    if (fault?.endsWith("after delivering")) return answer(reply(Number.parseInt(fault, 10)));
    return fault ? answer(failure(true, "timeout"), true) : answer(reply(202));
  }

  #deliver(request) {
    const { timeline, scenario } = this.#world;
    const { dedupesFor = 0 } = scenario.channels[request.channel];
    const id = `${request.channel} ${request.account} ${request.key}`;
    request.delivered = !(timeline.now < this.#firstSeen.get(id) + dedupesFor);
    if (request.delivered) this.#firstSeen.set(id, timeline.now);
  }
}
