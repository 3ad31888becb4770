// The other side is the SDK's full client, with a crypto engine of its own.
import { expect, it } from "vitest";
import { until } from "../../support/util.ts";
import { Bare, onDouble, onEachServer, withDaemon } from "./rig.ts";
import { ApiError } from "./rules.ts";
import { ENCRYPTION, inThread, replyTo, User } from "./user.ts";

const ENCRYPTED = { initial_state: [ENCRYPTION] };

async function encryptedChat(home) {
  const rig = await Bare.start(home);
  await rig.ann.startEncrypting();
  return Object.assign(rig, { room: await rig.ann.open([rig.bot], ENCRYPTED) });
}

/** AES-CTR through WebCrypto, as clients do it. */
async function aesCtr(way, { key, iv }, bytes) {
  const secret = await crypto.subtle.importKey("jwk", key, "AES-CTR", false, ["encrypt", "decrypt"]);
  const algorithm = { name: "AES-CTR", counter: Buffer.from(iv, "base64"), length: 64 };
  return Buffer.from(await crypto.subtle[way](algorithm, secret, bytes));
}
const sha256 = async (bytes) =>
  Buffer.from(await crypto.subtle.digest("SHA-256", bytes))
    .toString("base64")
    .slice(0, -1);

onEachServer("encryption", (home) => {
  it("keeps its keys through a kill, and answers what was encrypted while it was down", async () => {
    const { ann, bot, paw, start } = await withDaemon(home());
    await ann.startEncrypting();
    const room = await ann.open([bot], ENCRYPTED);
    await ann.say(room, "Q1");
    await ann.reads(room, bot, "A1.");
    const { keys } = (await ann.keysOf(bot)).device;
    await paw.kill();

    await ann.say(room, "Q2");
    await ann.client.getCrypto().forceDiscardSession(room);
    await ann.say(room, "Q3");
    // A newcomer uses one of the one-time keys from before the kill.
    const bob = await (await User.register(home(), "bob")).startEncrypting();
    const other = await bob.invite([bot], ENCRYPTED);
    await bob.sees(other, bot, "invite");
    await bob.say(other, "Q4");
    await start();

    expect(await ann.reads(room, bot, "A3.")).toEqual(["A1.", "A2.", "A3."]);
    expect(await bob.reads(other, bot, "A4.")).toEqual(["A4."]);
    expect(new Set((await ann.eventsOf(room, bot)).map(({ type }) => type))).toEqual(new Set(["m.room.encrypted"]));
    expect((await ann.keysOf(bot)).device.keys).toEqual(keys);
    expect((await paw.status()).channels.matrix.state).toBe("connected");
    expect(await paw.stop()).toBe(0);
  }, 120_000);

  it("makes no keys until a room is encrypted, and from then on sends nothing there in the clear", async () => {
    const rig = await Bare.start(home());
    const { ann, bot } = rig;
    const room = await (await ann.startEncrypting()).open([bot]);
    await rig.heard(ann.say(room, "hi"));
    expect((await ann.keysOf(bot)).device).toBeUndefined();
    await ann.call("PUT", `/rooms/${room}/state/m.room.encryption/`, ENCRYPTION.content);
    await until("paw's keys", async () => (await ann.keysOf(bot)).device);
    await rig.send(room, "tangerine");
    await ann.reads(room, bot, "tangerine");
    await rig.stop();
    await expect(rig.send(room, "tangerine")).rejects.toThrow();
    expect(JSON.stringify(await ann.eventsOf(room, bot))).not.toContain("tangerine");
  });

  it("carries threads, replies and an edit of the largest part", async () => {
    const rig = await encryptedChat(home());
    const { ann, bot, room } = rig;
    const thread = await ann.say(room, "a topic");
    const { from } = await rig.heard(ann.say(room, "well?", inThread(thread)));
    const ref = await rig.send(from, "Yes");
    await rig.edit(room, ref, `Yes, ${"語".repeat(20_000)}`);
    await ann.reads(room, bot, "Yes, 語");
    expect((await ann.read(room, bot))[0]["m.relates_to"]).toMatchObject({ rel_type: "m.thread", event_id: thread });
    expect((await rig.heard(ann.say(room, "why?", replyTo(ref)))).quoted.text).toMatch(/^Yes, 語/);
  });

  it("encrypts files, decrypts them, and refuses one that was changed", async () => {
    const rig = await encryptedChat(home());
    const { ann, bot, room } = rig;
    rig.files.set("notes", Buffer.from("tangerine"));
    await rig.send(room, "", { attachments: [{ ref: "notes", name: "notes.txt", mime: "text/plain" }] });
    await ann.reads(room, bot, "notes.txt");
    const [{ file, url }] = await ann.read(room, bot);
    const stored = await ann.download(file.url);
    expect([url, await sha256(stored)]).toEqual([undefined, file.hashes.sha256]);
    expect(String(await aesCtr("decrypt", file, stored))).toBe("tangerine");

    const bytes = await aesCtr("encrypt", file, Buffer.from("clementine"));
    const receive = async (sha256) => {
      const content = { msgtype: "m.file", file: { ...file, url: await ann.upload(bytes), hashes: { sha256 } } };
      return rig.download((await rig.heard(ann.say(room, "more.txt", content))).attachments[0]);
    };
    expect(await receive(await sha256(bytes))).toBe("clementine");
    await expect(receive(file.hashes.sha256)).rejects.toThrow("changed");
  });

  it("changes the room's key when someone leaves", async () => {
    const rig = await encryptedChat(home());
    const { ann, bot } = rig;
    const bob = await (await User.register(home(), "bob")).startEncrypting();
    const room = await ann.open([bot, bob], ENCRYPTED);
    await rig.send(room, "for all");
    await bob.call("POST", `/rooms/${room}/leave`, {});
    await rig.heard(ann.say(room, "he is gone"));
    await rig.send(room, "for Ann");
    const [before, after] = (await ann.eventsOf(room, bot)).map(({ content }) => content.session_id);
    expect(after).not.toBe(before);
    expect(await ann.reads(room, bot, "for Ann")).toEqual(["for all", "for Ann"]);
  });

  it("signs its device with an identity of its own", async () => {
    const { ann, bot } = await encryptedChat(home());
    const { device, signing } = await ann.keysOf(bot);
    expect(Object.keys(device.signatures[bot.id])).toContain(Object.keys(signing.keys)[0]);
  });

  it("says once that it cannot decrypt, and is degraded until the sender gets through", async () => {
    const rig = await encryptedChat(home());
    const { ann, bot, room } = rig;
    for (const txnId of ["a", "b"]) await ann.sayWithoutKey(room, txnId);
    await until("bad health", () => rig.health.state === "degraded");
    await rig.stop();
    await rig.start();
    expect(rig.health).toEqual({ state: "degraded", detail: expect.stringContaining(`decrypt a message in ${room}`) });
    await rig.heard(ann.say(room, "again"));
    await until("good health", () => rig.health.state === "connected");
    expect(await ann.reads(room, bot, "could not decrypt")).toHaveLength(1);
  });

  it("leaves another client's device alone, says so, and serves the other rooms", async () => {
    const rig = await Bare.create(home());
    const { ann, bot } = rig;
    const before = await (await bot.startEncrypting()).keysOf(bot);
    bot.client.stopClient();
    await rig.start();
    const room = await ann.open([bot], ENCRYPTED);
    await ann.sayWithoutKey(room, "a");
    await ann.reads(room, bot, "could not decrypt");
    expect(rig.health).toEqual({ state: "degraded", detail: expect.stringMatching(/another client.*Log in again/) });
    await expect(rig.send(room, "secret")).rejects.toMatchObject({ kind: "auth" });
    await rig.heard(ann.say(await ann.open([bot]), "in the clear"));
    expect(await ann.keysOf(bot)).toEqual(before);

    await rig.stop();
    rig.bot = await bot.onNewDevice();
    await ann.startEncrypting();
    await (await rig.start()).send(room, "it works");
    await ann.reads(room, bot, "it works");
  });

  it("keeps the keys of two accounts apart", async () => {
    const [first, second] = [await encryptedChat(home()), await encryptedChat(home())];
    for (const rig of [first, second]) await rig.stop();
    for (const rig of [first, second]) await rig.start();
    for (const rig of [first, second]) expect((await rig.heard(rig.ann.say(rig.room, "hi"))).text).toBe("hi");
  });

  it("writes to a person in their private room, or makes one encrypted room", async () => {
    const rig = await Bare.start(home());
    const { ann, bot, adapter, signal } = rig;
    const bob = await (await User.register(home(), "bob")).startEncrypting();
    await ann.open([bot, bob]);
    const known = await ann.open([bot]);
    expect(await adapter.directChat(ann.id, signal)).toBe(known);
    const [made, again] = await Promise.all([bob, bob].map(({ id }) => adapter.directChat(id, signal)));
    expect(again).toBe(made);
    await rig.send(made, "for Bob");
    await bob.call("POST", `/join/${made}`, {});
    await bob.reads(made, bot, "for Bob");
    expect((await bob.eventsOf(made, bot))[0].type).toBe("m.room.encrypted");
  });

  it("writes to the room that a person has joined, not one whose invitation they ignored", async () => {
    const { ann, bot, adapter, signal } = await Bare.start(home());
    await adapter.directChat(ann.id, signal);
    const joined = await ann.open([bot]);
    expect(await adapter.directChat(ann.id, signal)).toBe(joined);
  });
});

onDouble("encryption under faults", (home) => {
  it("reads a message whose key comes after it, and after a restart", async () => {
    const rig = await encryptedChat(home());
    const { ann, bot, room } = rig;
    const plain = await ann.open([bot]);
    home().delayedKeys = [];
    const said = await ann.say(room, "early");
    await rig.heard(ann.say(plain, "later"));
    await rig.stop();
    await rig.start();
    const deliveries = home().delayedKeys;
    home().delayedKeys = undefined;
    for (const deliver of deliveries) deliver();
    await rig.heard(said);
    await rig.heard(ann.say(room, "last"));
    expect([rig.texts, rig.health.state]).toEqual([["later", "early", "last"], "connected"]);
  });

  it("reads a message again when its key was stored and the commit failed", async () => {
    const rig = await encryptedChat(home());
    rig.beforeCommit = () => Promise.reject(new Error("the disk is full"));
    const said = await rig.ann.say(rig.room, "hi");
    await rig.ended;
    await rig.stop();
    rig.beforeCommit = () => {};
    expect((await (await rig.start()).heard(said)).text).toBe("hi");
  });

  it("is not stopped by malformed messages to its device, or malformed ciphertext", async () => {
    const rig = await encryptedChat(home());
    const { ann, bot, room } = rig;
    const nested = JSON.parse(`${"[".repeat(500)}${"]".repeat(500)}`);
    const contents = [{}, { algorithm: 7 }, { nested }, { "\ud800": "\ud800" }];
    const { inbox } = home().devices.get(bot.token);
    for (const content of contents) {
      for (const sender of [ann.id, "nobody"]) {
        inbox.push({ at: home().tick(), event: { type: "m.room.encrypted", sender, content } });
      }
      home().inject(room, { type: "m.room.encrypted", sender: ann.id, content });
    }
    expect((await rig.heard(ann.say(room, "hi"))).text).toBe("hi");
  });

  it.each(["/keys/upload", "/keys/device_signing/upload", "/keys/signatures/upload"])(
    "ends up with a signed device when %s fails once",
    async (route) => {
      const rig = await Bare.start(home());
      const { ann, bot } = rig;
      home().failNext(bot, route, new ApiError(502, "M_UNKNOWN"));
      const room = await (await ann.startEncrypting()).open([bot], ENCRYPTED);
      await until("a signature", async () => Object.keys((await ann.keysOf(bot)).device?.signatures[bot.id] ?? {})[1]);
      await rig.send(room, "hi");
      await ann.reads(room, bot, "hi");
      expect([(await ann.keysOf(bot)).signing?.user_id, rig.health.state]).toEqual([bot.id, "connected"]);
    },
  );
});
