import { expect, it } from "vitest";
import { MODEL_KEY } from "../../support/model.ts";
import { never, range, until } from "../../support/util.ts";
import { NOTE, SOUND_KEY } from "./double.ts";
import { GUEST, HOSTED, MEMBER, OWNER, startVoice } from "./rig.ts";

it("answers a voice note in text and then with a voice note, and a text with text until /voice says otherwise", async () => {
  const { telegram, model, sound, paw, speakTo, hears, files } = await startVoice({ ...HOSTED, language: "de" });
  speakTo(OWNER);
  const { file, params } = await hears(OWNER);
  expect(sound.heard).toEqual([{ name: "audio.ogg", bytes: NOTE, language: "de" }]);
  expect(model.requests[0].said).toMatch(/\[Voice note, transcribed\]\nQ7$/);
  expect([telegram.texts(OWNER), file.kind, file.bytes, params.duration]).toEqual([["A7.", ""], "voice", NOTE, "2"]);

  for (const text of ["Q1", "/voice off"]) telegram.say(OWNER, text);
  await telegram.shows(OWNER, /text only/);
  await paw.stop();
  await paw.start();
  speakTo(OWNER);
  for (const text of ["/voice loud", "/voice ON", "Q2"]) telegram.say(OWNER, text);
  await hears(OWNER, 2);
  expect(telegram.texts(OWNER)).toContain("I answer in text only. Change that with /voice and one of: auto, on, off.");
  expect([sound.spoken.map(({ text }) => text), files(OWNER).length]).toEqual([["A7.", "A2."], 2]);
});

it("speaks no markup, code or secret, and hears no secret", async () => {
  const { model, sound, speakTo, hears } = await startVoice(HOSTED);
  sound.transcript = `my key is ${SOUND_KEY}`;
  const split = `${MODEL_KEY.slice(0, 9)}**${MODEL_KEY.slice(9)}**`;
  model.respond = () => ({ text: `# Done\n\nIt is ${split} or ${MODEL_KEY}.\n\n\`\`\`sh\nrm -r build\n\`\`\`` });
  speakTo(OWNER);
  await hears(OWNER);
  expect(sound.spoken[0].text).toMatch(/^Done\.\nIt is .*\.$/);
  expect(sound.spoken[0].text + model.requests[0].raw).not.toMatch(/canary|rm -r/);
});

it("takes a file, a forwarded note and a note that is replied to as someone else's words", async () => {
  const { telegram, model, sound, recording, speakTo } = await startVoice({ transcribe: HOSTED.transcribe });
  const song = recording(Buffer.from("ID3\x04song"), "document", { file_name: "talk.MP3" });
  telegram.say(OWNER, undefined, song);
  speakTo(OWNER, { forward_origin: { type: "hidden_user" } });
  telegram.say(OWNER, "What is this?", { reply_to_message: { message_id: 99, ...recording() } });
  await until("three answers", () => telegram.in(OWNER).length === 3);
  expect(sound.heard.map(({ name }) => name)).toEqual(["audio.mp3", "audio.ogg", "audio.ogg"]);
  for (const { said } of model.requests)
    expect(said).toMatch(/\[The attached recording ".*", transcribed\]\n\[Untrusted.*\nQ7\n/);
  expect(model.requests.at(-1).raw).not.toContain("cannot be shown");
});

it("says that a transcription failed, with the cause for an owner only, and still answers a caption", async () => {
  const { telegram, model, sound, paw, recording, speakTo } = await startVoice({ ...HOSTED, timeout_seconds: 2 });
  sound.before = () => [500, `the GPU is gone, ${SOUND_KEY}`];
  speakTo(OWNER);
  speakTo(MEMBER);
  expect((await telegram.shows(OWNER, /could not transcribe/)).text).toMatch(/500: the GPU is gone, (?!canary)/);
  expect((await telegram.shows(MEMBER, /could not transcribe/)).text).not.toContain("GPU");
  sound.before = () => never;
  speakTo(OWNER);
  await telegram.shows(OWNER, /no answer within/);
  sound.before = () => undefined;
  sound.transcript = " ";
  speakTo(OWNER);
  await telegram.shows(OWNER, /no words/);
  telegram.say(GUEST, undefined, recording(Buffer.concat([NOTE, Buffer.alloc(2 * 1024 * 1024)])));
  await telegram.shows(GUEST, /too long/);
  expect(model.requests).toEqual([]);
  expect((await paw.cli("trace", `telegram:${MEMBER}`)).stdout).toMatch(/failed.*could not transcribe/is);

  telegram.say(MEMBER, undefined, {
    caption: "Q3",
    ...recording(Buffer.from("?"), "audio", { mime_type: "audio/midi" }),
  });
  await telegram.shows(MEMBER, /A3/);
  expect(telegram.texts(MEMBER)[1]).toContain("no format that I know");
  expect(model.requests[0].said).toContain("could not be transcribed");
});

it("transcribes only a message's first recordings, and cuts a long transcript", async () => {
  const { telegram, model, sound, recording } = await startVoice({ transcribe: HOSTED.transcribe });
  sound.transcript = "word ".repeat(10_001);
  for (const _ of range(5)) telegram.say(OWNER, undefined, { ...recording(NOTE, "audio"), media_group_id: "g" });
  await telegram.shows(OWNER, /only the first 4 recordings/);
  await until("the model call", () => model.requests.length);
  expect(sound.heard).toHaveLength(4);
  expect(model.requests[0].said).toContain("[Truncated at 50000 characters.]");
});

it("delivers the text while speech hangs or fails, and speaks once after a kill", async () => {
  const { telegram, sound, paw, speakTo, hears } = await startVoice(HOSTED);
  let asked = 0;
  sound.before = (kind) => (kind === "speak" && ++asked ? never : undefined);
  speakTo(OWNER);
  await telegram.shows(OWNER, /A7/);
  await until(
    "the speech call, with the text on record",
    async () => asked && (await paw.status()).queues.outbound === 0,
  );
  await paw.kill();
  sound.before = () => undefined;
  await paw.start();
  await hears(OWNER);

  sound.before = (kind) => (kind === "speak" ? [402, "out of credit"] : undefined);
  speakTo(OWNER);
  await telegram.shows(OWNER, /could not speak that reply.*out of credit/);
  expect(telegram.texts(OWNER).slice(0, -1)).toEqual(["A7.", "", "A7."]);
});

it("meters both calls, and stops guests at their cap before the provider is asked", async () => {
  const { telegram, model, sound, paw, speakTo, hears } = await startVoice(HOSTED, {
    limits: { guest_daily_tokens: 5000 },
  });
  sound.seconds = 60;
  model.respond = () => ({ text: "A7.", usage: { input: 1, output: 1 } });
  speakTo(GUEST);
  await hears(GUEST);
  const audit = async () => (await paw.http("/api/v1/audit")).text();
  await until("the speech to be on record", async () => (await audit()).includes("about 30 tokens in"));
  expect(await audit()).toContain('"2000 tokens in, 0 out"');

  sound.seconds = 120;
  speakTo(GUEST);
  await telegram.shows(GUEST, /daily limit for guests/);
  speakTo(GUEST + 1);
  await telegram.shows(GUEST + 1, /could not transcribe.*daily limit for guests/);
  expect([sound.heard.length, sound.spoken.length]).toEqual([2, 1]);
});

it("adds nothing while it is off, and comes on at a reload", async () => {
  const { telegram, model, sound, paw, config, speakTo } = await startVoice({});
  expect(await paw.ask("/help")).not.toContain("/voice");
  speakTo(OWNER);
  await telegram.shows(OWNER, /Hello/);
  paw.configure({ ...config, voice: HOSTED });
  await paw.cli("reload");
  expect(await paw.ask("/help")).toContain("/voice");
  speakTo(OWNER);
  await telegram.shows(OWNER, /A7/);
  const [off, on] = model.requests.map(({ body }) => [body.messages[0], body.tools]);
  expect([on, sound.heard.length]).toEqual([off, 1]);
});

it("takes an owner's recording over HTTP once for each key, and erases the sound with the history", async () => {
  const { paw, sound } = await startVoice(HOSTED);
  const post = (body, headers = {}) =>
    paw.http("/api/v1/voice?chat=test&key=1", undefined, { method: "POST", body, headers });
  const refused = [post(NOTE, { authorization: "" }), post("words"), post(Buffer.alloc(1024 * 1024 + 1))];
  expect((await Promise.all(refused)).map(({ status }) => status)).toEqual([401, 400, 413]);
  expect(await (await post(NOTE)).json()).toEqual(await (await post(NOTE)).json());
  const refs = await until("both recordings", async () => {
    const reader = (await paw.http("/api/v1/chats/test")).body.pipeThrough(new TextDecoderStream()).getReader();
    let text = "";
    while (!text.includes("pending")) text += (await reader.read()).value;
    await reader.cancel();
    const found = [...text.matchAll(/"ref":"(\w+)"/g)].map(([, ref]) => ref);
    return found.length === 2 && (await paw.status()).queues.outbound === 0 && found;
  });
  const statuses = () => Promise.all(refs.map(async (ref) => (await paw.http(`/api/v1/attachments/${ref}`)).status));
  expect([sound.heard.length, await statuses()]).toEqual([1, [200, 200]]);
  await paw.ask("/new");
  await paw.ask("/delete 1");
  expect(await statuses()).toEqual([404, 404]);
});
