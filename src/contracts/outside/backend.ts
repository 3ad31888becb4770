import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { errorMessage } from "../../kit/errors.ts";
import { Pool } from "../../kit/pool.ts";
import { onAbort, SECOND } from "../../kit/time.ts";
import type { Backend, BackendContext, StepEvent, StepRequest } from "../backend.ts";
import { BackendError } from "../errors.ts";
import { Hatch } from "./hatch.ts";
import { Run } from "./run.ts";
import { type Protocol, Seat } from "./seat.ts";
import { type Earlier, nextPrompt, type Opening, remembered, type Session } from "./session.ts";
import { type OutsideSettings, revealedEnv } from "./settings.ts";

/**
 * Runs an outside agent, with one session for each transcript. Each conversation has a program of its own, so that one
 * can be stopped, or die, without touching another.
 */
export class OutsideBackend<S extends OutsideSettings> implements Backend<S> {
  readonly runsOwnTools = true;
  /** By agent. */
  readonly #pools = new Map<string, Pool<Seat<S>>>();
  readonly #running = new Set<AbortController>();

  constructor(
    private readonly protocol: Protocol<S>,
    private readonly context: Pick<BackendContext, "home" | "sandbox" | "stateOf">,
  ) {}

  async *step(request: StepRequest<S>, signal: AbortSignal): AsyncIterable<StepEvent> {
    const over = new AbortController();
    const stopListening = onAbort(signal, () => over.abort(signal.reason));
    this.#running.add(over);
    const events = new Readable({ objectMode: true, read: () => {} });
    const emit = (event: StepEvent): void => void (over.signal.aborted || events.push(event));
    const done = this.#work(request, new Run(emit, request.permit, over.signal));
    const end = (): void => {
      over.abort();
      events.push(null);
    };
    done.then(end, end);
    try {
      yield* events;
      await done;
    } finally {
      over.abort();
      stopListening();
      this.#running.delete(over);
    }
  }

  async close(): Promise<void> {
    for (const running of this.#running) running.abort();
    await Promise.all([...this.#pools.values()].map((pool) => pool.close()));
  }

  async #work(request: StepRequest<S>, run: Run): Promise<void> {
    const { turn, agent } = request;
    const pool = this.#pools.get(turn.agent) ?? new Pool(agent.max_processes, agent.idle_seconds * SECOND);
    this.#pools.set(turn.agent, pool);
    let seat = await pool.take(turn.conversation, run.signal);
    try {
      let session = seat?.sessionFor(request);
      let joining = false;
      if (!seat || !session) {
        await seat?.close();
        seat = await this.#newSeat(request);
      }
      // Before the agent starts, which is when it asks for the list.
      if (request.lent) await seat.hatch.lend(request.lent, run.signal);
      if (!session) {
        const earlier = await this.#recall(request);
        session = await seat.open(request, earlier, run.signal);
        joining = !session.resumed;
        // Before the prompt, so that the next turn finds the session even if paw dies during this one.
        if (joining) await this.#remember(request, session);
      }
      const { spent } = session;
      try {
        await seat.prompt(session, nextPrompt(request.messages, joining), run);
      } finally {
        if (session.spent !== spent) await this.#remember(request, session);
      }
      run.finish();
    } catch (error) {
      await seat?.close();
      seat = undefined;
      throw error;
    } finally {
      pool.give(turn.conversation, seat);
    }
  }

  /** An agent needs the network for its model, and a lasting home for its sessions and its login. */
  async #newSeat({ turn, agent }: StepRequest<S>): Promise<Seat<S>> {
    const { workspace, roots } = agent;
    const home = join(this.context.home, "agents", turn.agent, "home");
    const start = await this.context.sandbox.launcher().catch((error) => {
      throw new BackendError("setup", `The agent was not started. ${errorMessage(error)}`);
    });
    await Promise.all([prepare("workspace", workspace), prepare("home", home)]);
    const hatch = await Hatch.open();
    const given = { readable: [hatch.folder], cwd: workspace, writable: [workspace, ...roots], home, network: true };
    const launch: Opening<S>["launch"] = (command, env) =>
      start({ ...given, command, env: { ...env, ...revealedEnv(agent) } });
    return new Seat(this.protocol, turn.transcript, launch, hatch);
  }

  async #recall(request: StepRequest<S>): Promise<Earlier | undefined> {
    return remembered.safeParse(await this.context.stateOf(request.turn.transcript).get(keyOf(request))).data;
  }

  #remember(request: StepRequest<S>, { id, spent }: Session): Promise<void> {
    return this.context.stateOf(request.turn.transcript).set(keyOf(request), { id, spent });
  }
}

const keyOf = ({ turn, agent }: Pick<StepRequest, "turn" | "agent">): string => `${agent.backend}/${turn.agent}`;

async function prepare(what: string, folder: string): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 }).catch((error) => {
    throw new BackendError("setup", `The agent's ${what} cannot be used: ${errorMessage(error)}`);
  });
}
