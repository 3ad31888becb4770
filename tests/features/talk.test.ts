import { expect, it } from "vitest";
import { MAX_SENDS } from "../../src/features/talk/api.ts";
import { ANN, GROUP, OWNER, startChat } from "../support/chat.ts";
import { call, callTools } from "../support/model.ts";
import { sql } from "../support/store.ts";
import { range } from "../support/util.ts";

it("leaves one message when the model sends `done` three times and then answers `done`", async () => {
  const { ask, model } = await startChat();
  model.respond = ({ results }) =>
    results.length < 3 ? { calls: [["send_message", { text: "done" }]] } : { pieces: ["do", "ne", "\n"], gapMs: 500 };
  expect(await ask(OWNER, "go")).toBe("done");
});

it("limits a turn's sends, and names a wrong address", async () => {
  const { ask, model } = await startChat();
  model.respond = callTools;
  const said = await ask(
    OWNER,
    range(MAX_SENDS + 2)
      .map((n) => call("send_message", { text: `update ${n}` }))
      .join("\n"),
  );
  expect(said.match(/^update \d+$/gm)).toHaveLength(MAX_SENDS);
  expect(said).toContain(`may send ${MAX_SENDS} messages`);
  const files = [call("write_file", { path: "a.txt", content: "x" })];
  for (const n of range(MAX_SENDS + 1)) files.push(call("send_file", { path: "a.txt", caption: `file ${n}` }));
  expect(await ask(OWNER, files.join("\n"))).toContain(`may send ${MAX_SENDS} messages`);
  expect(await ask(OWNER, call("send_message", { text: "hi", to: "telegrm:1" }))).toContain('Did you mean "telegram"?');
});

it("waits across a kill for the asker's answer, and for nobody else's", async () => {
  const { telegram, model, paw, settled } = await startChat({ channel: { allow: [ANN] } });
  model.respond = callTools;
  telegram.mention(GROUP, OWNER, call("ask_user", { question: "Which colour?", options: ["red", "blue"] }));
  const question = await telegram.shows(GROUP, /Which colour/);
  await paw.kill();
  await paw.start();
  telegram.mention(GROUP, ANN, "Q1 red");
  await telegram.shows(GROUP, /has to wait until User1000 answers/);
  telegram.press(OWNER, question, question.params.reply_markup.inline_keyboard.flat()[1].callback_data);
  await settled();
  expect(telegram.texts(GROUP).slice(-2)).toEqual(["Got: blue", "A1."]);
});

it("makes no button that would send a command in the user's name, and goes on when nobody answers", async () => {
  const { telegram, model, paw } = await startChat();
  model.respond = callTools;
  telegram.say(OWNER, call("ask_user", { question: "Go on?", options: ["yes", "/mode agent"] }));
  expect((await telegram.shows(OWNER, /Go on/)).params.reply_markup).toBeUndefined();
  sql(paw, "UPDATE waits SET expires_at = 0");
  sql(paw, "UPDATE lanes SET due_at = 0");
  await telegram.shows(OWNER, /There was no answer within/);
});
