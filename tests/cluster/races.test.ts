// SQLite runs one writer at a time. PostgreSQL does not, so what a transaction has read may be out of date.
import { describe, expect, it } from "vitest";
import { Gate } from "../../src/features/access/gate.ts";
import { changeAccess } from "../../src/features/access/manage.ts";
import { delegate } from "../../src/features/delegation/start.ts";
import { Runs } from "../../src/features/flows/runs.ts";
import { LIMITS } from "../../src/features/flows/types.ts";
import { goalCommand } from "../../src/features/goals/command.ts";
import { goalTurnEnded } from "../../src/features/goals/pursue.ts";
import { editOf, setInstructions } from "../../src/features/integrations/instructions.ts";
import { QUOTA_BYTES, set } from "../../src/features/integrations/storage.ts";
import { linkCommands } from "../../src/features/memory/links.ts";
import { Runs as ResearchRuns } from "../../src/features/research/runs.ts";
import { settings } from "../../src/features/research/settings.ts";
import { schedules } from "../../src/features/schedules/index.ts";
import { Vault } from "../../src/features/vault/api.ts";
import { queued, unfinishedErrands } from "../../src/store/inbox.ts";
import { TURNS } from "../../src/store/lanes.ts";
import { flow, OUT, programOf } from "../features/flows/rig.ts";
import { turnOf } from "../features/schedules/rig.ts";
import { noPostgres, usePostgres } from "../support/postgres.ts";
import { scratch } from "../support/util.ts";
import { openHost, overlap } from "./race-rig.ts";

const contextOf = (turn) => ({ turn: { transcript: "t", ...turn }, past: { readings: [] } });
const { caller, conversation, message } = turnOf();
const mandate = { ...message, caller, agents: [], conversations: [], readOnly: false, tainted: false };

describe.skipIf(noPostgres)("two transactions at once", () => {
  const postgres = usePostgres();
  const start = async (limits = {}) => openHost(await postgres.database(), limits);
  const writing = (host, change) => () => host.store.write(change);

  describe("access", () => {
    const sender = { id: "ann", name: "Ann" };
    const arrival = { user: "irc:ann", message: { ...turnOf("ann").message, sender, text: "Hello?" } };
    const knock = (host) => writing(host, (tx) => new Gate(host).admit(arrival, tx));
    const decide = (host, change) => () => changeAccess(host, change, "irc:ann", "cli");
    const standing = async ({ store }) => (await store.get("SELECT status FROM people")).status;

    it.each([
      ["approve", "member"],
      ["deny", "denied"],
    ])("a stranger's message does not undo the owner's %s", async (change, status) => {
      const host = await start();
      await overlap(host, decide(host, change), knock(host));
      expect(await standing(host)).toBe(status);
    });

    it("an approval does not demote a new owner, or welcome them twice", async () => {
      const host = await start();
      await knock(host)();
      await overlap(host, decide(host, "promote"), decide(host, "approve"));
      expect(await standing(host)).toBe("owner");
      expect(await host.store.all("SELECT id FROM outbox")).toHaveLength(1);
    });
  });

  describe("goals", () => {
    const limits = { goal_turns: 20, goal_usd: 5, goal_tokens: 1000 };
    const command = (host, argument) =>
      writing(host, (tx) => goalCommand(host).atIntake({ argument, ...contextOf(turnOf()) }, tx));

    it("one is set, and the other is told so", async () => {
      const host = await start(limits);
      const [, second] = await overlap(host, command(host, "Paint"), command(host, "Sing"));
      expect(second).toContain("still working on this goal");
    });

    it("a turn that ends during a pause queues no other", async () => {
      const host = await start(limits);
      await command(host, "Paint")();
      const { id: turn, errand } = await queued(host.store, conversation, "first");
      const end = writing(host, (tx) => goalTurnEnded(host, tx, { outcome: "answered", turn, errand }));
      await overlap(host, command(host, "pause"), end);
      expect(await host.store.get("SELECT state, turn FROM goals")).toEqual({ state: "paused", turn: null });
      expect(await unfinishedErrands(host.store)).toEqual([]);
    });
  });

  describe("/stop", () => {
    const order = (ref, conversations) => ({
      feature: "test",
      ref,
      agent: "default",
      text: "Go",
      mandate: { ...mandate, conversations },
    });
    const stop = (host) => writing(host, (tx) => host.stopTurn(tx, "@test:parent", () => true));

    it.each(["parent", "child"])("ends work that the %s is just handing on", async (giver) => {
      const host = await start();
      await host.store.write(async (tx) => {
        await host.queueTurn(tx, order("parent", []));
        await host.queueTurn(tx, order("child", ["@test:parent"]));
      });
      const handOn = writing(host, async (tx) => {
        // Every write of a worker starts with its lane.
        await tx.run("UPDATE lanes SET attempts = 1 WHERE id = ?", `@test:${giver}`);
        await host.queueTurn(tx, order("late", ["@test:parent", `@test:${giver}`]));
      });
      await overlap(host, handOn, stop(host));
      expect(await unfinishedErrands(host.store)).toEqual([]);
    });

    it("ends the turn that follows one that is just ending, as a goal's does", async () => {
      const host = await start();
      await host.store.write((tx) => host.queueTurn(tx, order("parent", [])));
      const item = await queued(host.store, "@test:parent", "first");
      const next = writing(host, (tx) =>
        host.bus.lanes.skip(tx, { kind: TURNS, id: item.conversation }, item.seq, async () => {
          await host.bus.conclude(tx, item, { outcome: "answered" });
          await host.queueTurn(tx, order("parent", []));
        }),
      );
      expect(await overlap(host, next, stop(host))).toEqual([true, "stopped"]);
    });
  });

  describe("only one gets the last place", () => {
    /** Both calls have passed their early check before either commits. */
    async function secondOf(host, call) {
      const [first, second] = [await call("a"), await call("b")];
      return (await overlap(host, writing(host, first.commit), writing(host, second.commit)))[1];
    }

    it("among a request's sub-agents", async () => {
      const host = await start({ sub_agents: 1, sub_agent_minutes: 1 });
      const call = (task) => delegate(host, { task, background: true }, contextOf(turnOf()));
      expect(await secondOf(host, call)).toMatch(/may start 1 sub-agent/);
    });

    it("among a member's schedules", async () => {
      const host = await start({ member_schedules: 1, member_schedule_minutes: 15 });
      const [tool] = (await schedules.setup(host)).tools;
      const call = (chat) => tool.run({ prompt: "Q1", in: "1h" }, contextOf(turnOf("ann", { chat })));
      expect(await secondOf(host, call)).toMatch(/The limit is 1/);
    });

    it("in a skill's storage", async () => {
      const host = await start();
      const call = (id) => set(host, { id: "crm" }, { table: "notes", id, data: {} }, contextOf(turnOf()));
      await host.store.write(async (tx) => {
        await call("big").commit(tx);
        await tx.run("UPDATE skill_records SET bytes = ?", QUOTA_BYTES - "a{}".length);
      });
      expect(await secondOf(host, call)).toMatch(/is full/);
    });

    it("among running flows", async () => {
      const host = await start();
      const commission = { ...programOf(flow({ a: "Q1", out: OUT }, ["a out"])), mandate, agent: "default" };
      const run = writing(host, (tx) => new Runs(host).start(tx, commission));
      for (let going = 1; going < LIMITS.runs; going++) await run();
      expect((await overlap(host, run, run))[1]).toMatch(/flows are running/);
    });

    it("among research runs", async () => {
      const host = await start();
      Object.assign(host.config, { search: {}, research: settings.root.research.parse({ concurrent_runs: 1 }) });
      const asked = { question: "Why?", depth: "quick", mandate, agent: "default", to: "chat" };
      const run = (id) => writing(host, (tx) => new ResearchRuns(host).start(tx, { ...asked, id }));
      expect((await overlap(host, run("a"), run("b")))[1]).toMatch(/at its limit of 1 run/);
    });
  });

  it("two nodes with keys of their own do not leave the vault needing both", async () => {
    const host = await start();
    const store = (name) => () =>
      new Vault({ ...host, home: scratch() }).set({ name, hosts: [], value: "canary-value" }, "cli");
    expect((await overlap(host, store("A"), store("B")))[1]).toMatch(/does not open the vault/);
  });

  it("the later edit of a skill's instructions stands", async () => {
    const host = await start();
    const edit = (text) => () => setInstructions(host.store, "crm", text, { actor: "cli" });
    await overlap(host, edit("earlier"), edit("later"));
    expect(await editOf(host.store, "crm")).toBe("later");
  });

  it("a new link does not bring back an account that is leaving", async () => {
    const host = await start();
    const [link, unlink] = linkCommands(host);
    const say = (command, user, argument = "") =>
      writing(host, (tx) => command.inTurn({ argument, turn: turnOf(user) }, tx));
    const code = async () => (await say(link, "ann")()).match(/link (\w+)/)[1];
    await say(link, "bob", await code())();
    const joining = say(link, "cat", await code());
    await overlap(host, say(unlink, "bob"), joining);
    const linked = await host.store.all("SELECT account FROM memory_links ORDER BY account");
    expect(linked).toEqual([{ account: "irc:ann" }, { account: "irc:cat" }]);
  });
});
