// Each fault of the plan, as it is done to the daemon, the model or a platform.
import { execFileSync } from "node:child_process";
import { MODEL_KEY } from "../support/model.ts";
import { never, sleep } from "../support/util.ts";

/** Longer than paw waits for a send's answer. */
const ENDLESS_STALL_MS = 35_000;

export class Faults {
  /** How many of each kind have struck. */
  counts = {};
  /** `{ from, to, channel }`: times in which a send may have lost its answer. Without `channel`, on any of them. */
  doubts = [];
  /** Replies that the model gives in place of its next ones. */
  ofModel = [];
  /** What happens during the next calls that the tools' server gets. */
  ofTool = [];
  #inTurn = Promise.resolve();
  #pending = new Set();

  /** `postgres` is the store's server, if it has one. A `long` run also stalls calls until paw gives up on them. */
  constructor({ paw, platforms, postgres, reconfigure, long }) {
    Object.assign(this, { paw, platforms, postgres, reconfigure, long });
  }

  get isArmed() {
    return [this.ofModel, this.ofTool, ...Object.values(this.platforms).map(({ tap }) => tap.armed)].flat().length > 0;
  }

  /** Resolves once no fault is under way, and the daemon is up. */
  async over() {
    while (this.#pending.size > 0) await Promise.all(this.#pending);
  }

  /** Resolves once the daemon is up. */
  get up() {
    return this.#inTurn;
  }

  /** `size`, from 0 to 99, picks among a fault's variants. */
  inflict({ fault, channel, size }) {
    const { tap, refusal, secrets } = this.platforms[channel];
    const struck = () => {
      this.counts[fault] = (this.counts[fault] ?? 0) + 1;
    };
    const counted =
      (act) =>
      (...args) =>
        struck() ?? act(...args);
    const now = (act) => this.#track(counted(act)());
    const onCall = (act, anyCall = false) => tap.armed.push({ anyCall, strike: counted(act) });
    const onModel = (reply) => this.ofModel.push(counted(reply));
    const lose = (exchange) => exchange.withhold(true);
    const [ms, odd] = [300 + 10 * size, size % 2 === 1];
    const refuse = (status) => (exchange) =>
      exchange.refuse(status, refusal(status, `failed for ${secrets[0]}`), status === 429 ? { "retry-after": 1 } : {});
    ({
      kill: () => now(() => this.restart("SIGKILL")),
      "kill in a tool": () => this.ofTool.push(counted(() => this.restart("SIGKILL"))),
      "kill in a send": () => onCall((exchange) => exchange.withhold(odd, () => this.restart("SIGKILL"))),
      SIGTERM: () => now(() => this.restart("SIGTERM")),
      reload: () => now(() => this.reload(odd ? channel : undefined)),
      "store outage": () => now(() => this.#outage(ms, false)),
      "kill in an outage": () => now(() => this.#outage(ms, true)),
      "model 429": () => onModel(() => ({ status: 429, headers: { "retry-after": 1 } })),
      "model 5xx": () => onModel(() => ({ status: odd ? 500 : 503, error: `failed for ${MODEL_KEY}` })),
      "model cut stream": () => onModel((reply) => ({ text: "Half an ans", calls: reply.calls, cut: true })),
      "model stall": () => onModel(() => (odd ? never : { pieces: stalling() })),
      "platform 429": () => onCall(refuse(429), odd),
      "platform 5xx": () => onCall(refuse(size < 50 ? 500 : 503), odd),
      "lost answer": () => onCall(lose),
      "lost answer twice": () => tap.armed.push({ strike: lose }, { strike: counted(lose) }),
      "stalled call": () =>
        onCall((exchange) => exchange.withhold(odd, () => sleep(this.long && size < 20 ? ENDLESS_STALL_MS : ms)), !odd),
      "stalled link": () => now(() => this.#inDoubt(channel, () => tap.stall(ms))),
    })[fault]();
  }

  restart(signal) {
    return this.#alone(() => this.#restart(signal));
  }

  /** With a `channel`, its settings change too, so that it connects anew. */
  reload(channel = undefined) {
    return this.#alone(() => (channel ? this.#inDoubt(channel, () => this.reconfigure(channel)) : this.reconfigure()));
  }

  #restart(signal, meanwhile = () => {}) {
    return this.#inDoubt(undefined, async () => {
      const { daemon } = this.paw;
      if (daemon.exitCode !== null) throw new Error(`paw exited by itself, with ${daemon.exitCode}`);
      const code = await this.paw.stop(signal);
      if (signal === "SIGTERM" && code !== 0) throw new Error(`paw exited with ${code} on SIGTERM`);
      await meanwhile();
      await this.paw.start();
    });
  }

  /** For SQLite the disk is full, and PostgreSQL crashes. */
  #outage(ms, kill) {
    const { paw, postgres } = this;
    const limitFiles = (bytes) => execFileSync("prlimit", ["--pid", String(paw.daemon.pid), `--fsize=${bytes}:`]);
    const outage = async () => {
      await (postgres ? postgres.stop("SIGQUIT") : limitFiles(1));
      await sleep(ms);
      if (kill) await this.#restart("SIGKILL", () => postgres?.start());
      else await (postgres ? postgres.start() : limitFiles("unlimited"));
    };
    // A node that loses PostgreSQL gives up its channels, in the middle of a send if need be.
    return this.#alone(() => (postgres ? this.#inDoubt(undefined, outage) : outage()));
  }

  async #inDoubt(channel, act) {
    const doubt = { channel, from: Date.now(), to: Number.POSITIVE_INFINITY };
    this.doubts.push(doubt);
    await act();
    doubt.to = Date.now();
  }

  /** What is done to the process is done one thing at a time. */
  #alone(act) {
    this.#inTurn = this.#inTurn.then(act);
    return this.#track(this.#inTurn);
  }

  /** One that fails stays pending, for `over` to throw. */
  #track(work) {
    this.#pending.add(work);
    return work.then(
      () => this.#pending.delete(work),
      () => {},
    );
  }
}

async function* stalling() {
  yield "Half an ans";
  await never;
}
