import fc from "fast-check";
import { expect, it } from "vitest";
import { MAX_PART_BYTES, render } from "../../../adapters/matrix/render.ts";
import { range } from "../../support/util.ts";
import { MAX_UPLOAD_BYTES } from "./double.ts";
import { Bare, onDouble, onEachServer } from "./rig.ts";
import { ApiError, faultInHtml } from "./rules.ts";

const parts = (markdown, choices = []) => render({ markdown, choices, attachments: [] });

it.each([
  ["**Ann <ann@example.org>** & co", /^<p><strong>Ann .*ann@example.org.*<\/strong> &amp; co<\/p>$/],
  ["***now***", /^<p><(em|strong)><(em|strong)>now<\/\2><\/\1><\/p>$/],
  ["a\nb <script>", /^<p>a<br>b &lt;script&gt;<\/p>$/],
  ["```ts\na\n  b\n```", /^<pre><code class="language-ts">a\n {2}b<\/code><\/pre>$/],
  ["3. a\n4. b\n   - c", /^<ol start="3"><li>a<\/li><li>b\n<ul><li>c<\/li><\/ul><\/li><\/ol>$/],
  ["| a | b |\n|---|---|\n| 1 | 2 |", /^<table><thead><tr><th>a<\/th><th>b<\/th>.*<td>1<\/td><td>2<\/td>/],
])("writes %j as HTML", (markdown, html) => {
  expect(parts(markdown)[0].html).toMatch(html);
});

it("spells out the choices that the text does not hold", () => {
  const choices = ["Approve", "Deny"].map((label) => ({ label, value: `/${label.toLowerCase()} K1` }));
  expect(parts("Send /approve K1", choices)[0].body).toBe("Send /approve K1\n\nDeny: /deny K1");
});

it("splits any Markdown into well-formed parts within the limit, and loses no word", () => {
  const marks = ["**", "*", "`", "\n```\n", "\n\n", "\n- ", "\n> ", "\n# ", "<", "&", '"', "\n\n| a | b |\n|-|-|\n| "];
  const piece = fc.constantFrom(...marks, " 😀".repeat(700), ' "<\\'.repeat(500), " é".repeat(2000));
  const property = fc.property(fc.array(piece, { maxLength: 60, size: "max" }), (chosen) => {
    const rendered = parts(chosen.map((text, i) => `${text} w${i}w `).join(""));
    for (const form of ["body", "html"]) {
      const words = rendered.flatMap((part) => part[form].match(/w\d+w/g) ?? []);
      expect(words).toEqual(range(chosen.length).map((i) => `w${i}w`));
    }
    for (const part of rendered) {
      expect(Buffer.byteLength(JSON.stringify(part))).toBeLessThanOrEqual(MAX_PART_BYTES);
      expect([faultInHtml(part.html), part.body.isWellFormed()]).toEqual([undefined, true]);
    }
  });
  fc.assert(property, { seed: 65_536, numRuns: 40 });
});

onEachServer("sending", (home) => {
  it("sends and edits as a notice that pings nobody", async () => {
    const rig = await Bare.start(home());
    const room = await rig.ann.open([rig.bot]);
    await rig.edit(room, await rig.send(room, "@room"), "@room, **look**");
    const [first, edit] = (await rig.ann.eventsOf(room, rig.bot)).map(({ content }) => content);
    for (const content of [first, edit, edit["m.new_content"]]) {
      expect([content.msgtype, content["m.mentions"]]).toEqual(["m.notice", {}]);
    }
    expect(await rig.ann.reads(room, rig.bot, "look")).toEqual(["@room, look"]);
  });

  it("shows a delivery once however often it is sent, across a restart too", async () => {
    const rig = await Bare.start(home());
    const room = await rig.ann.open([rig.bot]);
    const ref = await rig.send(room, "once", { id: "delivery1" });
    await rig.stop();
    expect(await (await rig.start()).send(room, "once", { id: "delivery1" })).toBe(ref);
    expect(await rig.ann.eventsOf(room, rig.bot)).toHaveLength(1);
  });

  it("uploads a picture, and rejects a file over the server's limit", async () => {
    const rig = await Bare.start(home());
    const room = await rig.ann.open([rig.bot]);
    rig.files.set("small", Buffer.from("pixels")).set("large", Buffer.alloc(MAX_UPLOAD_BYTES + 1));
    const send = (ref) => rig.send(room, "", { attachments: [{ ref, name: "cat.png", mime: "image/png" }] });
    await send("small");
    const [shown] = await rig.ann.read(room, rig.bot);
    expect(shown).toMatchObject({ msgtype: "m.image", body: "cat.png", info: { mimetype: "image/png", size: 6 } });
    expect(String(await rig.ann.download(shown.url))).toBe("pixels");
    await expect(send("large")).rejects.toMatchObject({ kind: "rejected", message: expect.stringMatching(/limit/) });
  });

  it("sends and takes voice messages as such", async () => {
    const rig = await Bare.start(home());
    const room = await rig.ann.open([rig.bot]);
    rig.files.set("note", Buffer.from("OggS"));
    await rig.send(room, "", {
      attachments: [{ ref: "note", name: "reply.ogg", mime: "audio/ogg", voice: true, seconds: 1.5 }],
    });
    const [shown] = await rig.ann.read(room, rig.bot);
    const marks = { msgtype: "m.audio", "org.matrix.msc3245.voice": {} };
    expect(shown).toMatchObject({ ...marks, info: { duration: 1500 } });
    const { attachments } = await rig.heard(rig.ann.say(room, "Voice message", { ...marks, url: shown.url }));
    expect(attachments).toMatchObject([{ mime: "audio/*", voice: true }]);
  });

  it("rejects a send to a room that paw is not in", async () => {
    const rig = await Bare.start(home());
    await expect(rig.send(await rig.ann.invite([]), "hi")).rejects.toMatchObject({ kind: "rejected" });
  });
});

onDouble("sending under faults", (home) => {
  it("makes one attempt, and passes on how long a 429 asks it to wait", async () => {
    const rig = await Bare.start(home());
    const room = await rig.ann.open([rig.bot]);
    home().failNext(rig.bot, "/send/", new ApiError(429, "M_LIMIT_EXCEEDED", "Slow down", { "retry-after": "9" }));
    await expect(rig.send(room, "hi")).rejects.toMatchObject({ kind: "retry", retryAfterMs: 9000 });
    expect(home().callsOf(rig.bot, "/send/")).toHaveLength(1);
  });

  it("sends nothing while it cannot tell whether the room is encrypted", async () => {
    const rig = await Bare.start(home());
    const room = await rig.ann.open([rig.bot]);
    home().failNext(rig.bot, "/state", new ApiError(503, "M_UNKNOWN"));
    await expect(rig.send(room, "hi")).rejects.toMatchObject({ kind: "retry" });
    expect(home().callsOf(rig.bot, "/send/")).toEqual([]);
  });
});
