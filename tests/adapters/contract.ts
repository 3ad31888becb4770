// What every adapter must do, seen from the users' side of the platform and run against the built daemon.
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFailed, onTestFinished } from "vitest";
import { answer, Model } from "../support/model.ts";
import { Paw } from "../support/paw.ts";
import { count, freePort, never, range, sleep, until } from "../support/util.ts";
import type { Driver, Platform } from "./platform.ts";
import { probeChannel } from "./probe.ts";

/** A model, one account on the platform for each channel, and a daemon that is connected to them all. */
async function startRig(driver, channels, onEnd) {
  const model = await Model.listen();
  onEnd(model.close);
  const platforms = [];
  const tables = {};
  for (const channel of channels) {
    const platform = await driver.open();
    onEnd(() => platform.close?.());
    platforms.push(platform);
    tables[channel] = tableOf(driver, platform);
  }
  const paw = await Paw.create({ ...model.config, channels: tables }, onEnd);
  for (const [i, platform] of platforms.entries()) platform.attach?.(paw, channels[i]);
  const start = async () => {
    await paw.start();
    for (const channel of channels) await paw.reaches(channel, "connected");
  };
  await start();
  return { model, paw, platforms, start };
}

const tableOf = ({ type }, { config }) => ({ ...config, type, access: "open", pace: false });

const shows = (chat, text) =>
  until(`"${text}" to be shown`, async () => (await chat.seen()).some((message) => message.includes(text)));

/** The answers that a chat shows, in order. A platform may put the asker's name in front of one. */
const answersIn = async (chat) => (await chat.seen()).map((message) => message.match(/A\d+\.$/)?.[0] ?? message);

/** A chat is handled in order, so once this is answered, all that came before it has had its effect. */
async function ask(chat, number) {
  const said = await chat.say(`Q${number}`);
  await shows(chat, `A${number}.`);
  return said;
}

/** Markdown of a few messages' length that holds each of `words` once, among things that break renderers. */
function longAnswer(limit) {
  const words = range(Math.ceil(limit / 7)).map((i) => `w${i}w`);
  const third = Math.ceil(words.length / 3);
  const [prose, code, rest] = range(3).map((i) => words.slice(i * third, (i + 1) * third));
  const lines = range(Math.ceil(code.length / 8)).map((i) => code.slice(i * 8, i * 8 + 8).join(" < 😀 && *x* > "));
  const markdown = [
    "***Look*** <b>raw <ann@example.org> & https://example.org/a_b_c",
    `**${prose.join(" é 👩‍👩‍👧 ")}**`,
    `\`\`\`ts\n${lines.join("\n")}\n\`\`\``,
    "| head1 | head2 |\n|---|---|\n| cell1 | cell2 |",
    `> - ${rest.join(" [_ <i> ")}`,
    `${"[".repeat(40)} ${"*".repeat(41)} \`unclosed END`,
  ].join("\n\n");
  return { markdown, words };
}

export function adapterContract(driver: Driver) {
  const { type, limit } = driver;
  const given = (capability) => (driver.can.includes(capability) ? it : () => {});

  describe(`${type} keeps the adapter contract`, () => {
    const cleanUps = [];
    let model: Model;
    let paw: Paw;
    let platform: Platform;
    let start: () => Promise<void>;

    beforeAll(async () => {
      const rig = await startRig(driver, [type], (cleanUp) => cleanUps.unshift(cleanUp));
      ({ model, paw, start } = rig);
      [platform] = rig.platforms;
    });
    afterAll(async () => {
      for (const cleanUp of cleanUps) await cleanUp();
    });
    beforeEach(async () => {
      Object.assign(model, { requests: [], respond: answer });
      onTestFailed(() => console.error(paw.output));
      if (paw.daemon.exitCode !== null || paw.daemon.signalCode !== null) await start();
    });

    it("answers each private chat in order, and keeps them apart", async () => {
      const [ann, bob] = [await platform.direct(), await platform.direct()];
      await ann.say("my code is tangerine Q1");
      await ask(ann, 2);
      await ask(bob, 3);
      expect([await answersIn(ann), await answersIn(bob)]).toEqual([["A1.", "A2."], ["A3."]]);
      expect(model.requests.map(({ raw }) => raw.includes("tangerine"))).toEqual([true, true, false]);
    });

    given("groups")("answers in a group only when it is mentioned", async () => {
      const group = await platform.group();
      await group.chatter("Q1");
      await ask(group, 2);
      expect(await answersIn(group)).toEqual(["A2."]);
      expect(model.requests).toHaveLength(1);
    });

    given("threads")("answers in the thread that asked, which has its own history", async () => {
      const group = await platform.group();
      const [first, second] = [await group.thread(), await group.thread()];
      await first.say("my code is tangerine Q1");
      await shows(first, "A1.");
      await ask(second, 2);
      expect(await Promise.all([first, second, group].map(answersIn))).toEqual([["A1."], ["A2."], []]);
      expect(model.requests.at(-1).raw).not.toContain("tangerine");
    });

    given("redelivery")("makes one turn of a message that is delivered twice", async () => {
      const chat = await platform.direct();
      await chat.redeliver(await ask(chat, 1));
      await ask(chat, 2);
      expect(await answersIn(chat)).toEqual(["A1.", "A2."]);
      expect(model.requests).toHaveLength(2);
    });

    given("echo")("makes no turn of its own message", async () => {
      const chat = await platform.direct();
      await ask(chat, 1);
      await chat.echo("Q2");
      await ask(chat, 3);
      expect(model.requests).toHaveLength(2);
    });

    given("buttons")("takes a button press as the user's answer", async () => {
      const chat = await platform.direct();
      await ask(chat, 1);
      await chat.press("Q2");
      await shows(chat, "A2.");
    });

    given("files")("answers a file and its caption in one turn", async () => {
      const chat = await platform.direct();
      await chat.sendFile("notes.txt", "tangerine", "Q1");
      await ask(chat, 2);
      expect(await answersIn(chat)).toEqual(["A1.", "A2."]);
    });

    it("delivers long and hostile Markdown whole, within the limit", async () => {
      const { markdown, words } = longAnswer(limit ?? 4000);
      model.respond = () => ({ text: markdown });
      const chat = await platform.direct();
      await chat.say("go");
      await shows(chat, "END");
      const seen = await chat.seen();
      const whole = seen.join("\n");
      expect(whole.match(/w\d+w/g)).toEqual(words);
      for (const text of ["https://example.org/a_b_c", "ann@example.org", "head1", "head2", "cell1", "cell2"]) {
        expect(whole).toContain(text);
      }
      expect(count(whole, "👩‍👩‍👧")).toBe(count(markdown, "👩‍👩‍👧"));
      expect(seen.filter((text) => !text.isWellFormed() || [...text].length > (limit ?? Infinity))).toEqual([]);
    });

    it("leaves one message after a slow answer", async () => {
      const chat = await platform.direct();
      const previewed = () => until("a preview", async () => (await chat.previewed()).includes("Slowly"));
      async function* pieces() {
        yield "Slowly but ";
        await (driver.can.includes("streaming") ? previewed() : sleep(600));
        yield "surely";
      }
      model.respond = (request) => (request.said.includes("Q2") ? answer(request) : { pieces: pieces() });
      await chat.say("go");
      await ask(chat, 2);
      expect(await answersIn(chat)).toEqual([expect.stringMatching(/Slowly but surely$/), "A2."]);
    });

    given("refusal")("sends a refused reply again, and it is seen once", async () => {
      const chat = await platform.direct();
      await platform.refuseNextSend();
      await chat.say("Q1");
      await ask(chat, 2);
      expect(await answersIn(chat)).toEqual(["A1.", "A2."]);
      expect(model.requests).toHaveLength(2);
    });

    given("link")("keeps one connection while it is quiet", async () => {
      const before = await platform.connections();
      await sleep(1500);
      await ask(await platform.direct(), 1);
      expect(await platform.connections()).toBe(before);
    });

    given("link")("connects again when the link drops", async () => {
      const before = await platform.connections();
      await platform.dropLink();
      await until("a new connection", async () => (await platform.connections()) > before);
      await paw.reaches(type, "connected");
      await ask(await platform.direct(), 1);
    });

    it("answers once after a kill between receiving and answering", async () => {
      const chat = await platform.direct();
      model.respond = () => never;
      await chat.say("Q1");
      await until("the model call", () => model.requests.length > 0);
      await paw.kill();
      model.respond = answer;
      await start();
      await ask(chat, 2);
      expect(await answersIn(chat)).toEqual(["A1.", "A2."]);
    });

    given("replay")("answers what was said while it was down, and nothing twice", async () => {
      const chat = await platform.direct();
      await ask(chat, 1);
      await paw.stop();
      await chat.say("Q2");
      await start();
      await shows(chat, "A2.");
      await ask(chat, 3);
      expect(await answersIn(chat)).toEqual(["A1.", "A2.", "A3."]);
    });

    given("login")("goes on answering after its credentials are probed", async () => {
      expect(await probeChannel(type, platform.config)).toMatchObject({ ok: true });
      expect((await paw.status()).channels[type].state).toBe("connected");
      await ask(await platform.direct(), 1);
    });

    it("exits cleanly on SIGTERM, with nothing undelivered and no secret printed", async () => {
      await ask(await platform.direct(), 1);
      const queues = await until("empty queues", async () => {
        const { queues } = await paw.status();
        return queues.inbound + queues.outbound === 0 && queues;
      });
      expect(queues.dead).toBe(0);
      expect(await paw.stop()).toBe(0);
      for (const secret of platform.secrets ?? []) expect(paw.output).not.toContain(secret);
    });
  });

  describe(`${type} accounts`, () => {
    it("runs two, each answering its own users", async () => {
      const { model, platforms, paw } = await startRig(driver, ["first", "second"], onTestFinished);
      onTestFailed(() => console.error(paw.output));
      const [ann, bob] = [await platforms[0].direct(), await platforms[1].direct()];
      await ann.say("my code is tangerine Q1");
      await shows(ann, "A1.");
      await ask(bob, 2);
      expect([await answersIn(ann), await answersIn(bob)]).toEqual([["A1."], ["A2."]]);
      expect(model.requests.at(-1).raw).not.toContain("tangerine");
    });

    given("login")("shows wrong credentials and an unreachable server with their cause and no secret", async () => {
      const platform = await driver.open();
      onTestFinished(() => platform.close?.());
      const table = tableOf(driver, platform);
      const channels = {
        wrong: { ...table, ...platform.wrongCredentials },
        away: { ...table, ...platform.at(await freePort()) },
      };
      const paw = await Paw.start({ channels });
      expect((await paw.reaches("wrong", "failed")).detail).toMatch(/token|password|key|credentials/i);
      expect((await paw.reaches("away", "degraded")).detail).toMatch(/ECONNREFUSED|cannot reach/);
      expect((await paw.http("/readyz")).status).toBe(503);
      const shown = JSON.stringify(await paw.status()) + paw.output;
      for (const secret of platform.secrets ?? []) expect(shown).not.toContain(secret);
    });

    given("login")("probes credentials, and tells wrong ones from an unreachable server", async () => {
      const platform = await driver.open();
      onTestFinished(() => platform.close?.());
      const probed = (keys) => probeChannel(type, { ...platform.config, ...keys });
      const outcomes = [
        await probed({}),
        await probed(platform.wrongCredentials),
        await probed(platform.at(await freePort())),
      ];
      expect(outcomes).toMatchObject([
        { ok: true, identity: expect.stringMatching(/\w/), warnings: [] },
        { ok: false, refused: true, problem: expect.stringMatching(/token|password|key|credentials/i) },
        { ok: false, refused: false, problem: expect.stringMatching(/ECONNREFUSED|cannot reach/) },
      ]);
      for (const secret of platform.secrets ?? []) expect(JSON.stringify(outcomes)).not.toContain(secret);
    });
  });
}
