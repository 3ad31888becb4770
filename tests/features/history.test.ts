import { expect, it } from "vitest";
import { ANN, BOB, OWNER, startChat } from "../support/chat.ts";
import { answer } from "../support/model.ts";
import { everythingStored } from "../support/store.ts";
import { range } from "../support/util.ts";

const start = () => startChat({ channel: { allow: [ANN, BOB] } });

it("lists, renames and resumes one's own conversations, and nobody else's", async () => {
  const { ask, askInGroup, model } = await start();
  for (const text of ["my code is 4711", "/new", "about *lunch*", "/new", "Q1", "/rename <b>Work</b>"])
    await ask(ANN, text);
  expect(await ask(ANN, "/conversations")).toMatch(
    /3 <b>Work<\/b> \(current\)\n.*2 about \*lunch\* .*\n.*1 my code is 4711/,
  );
  expect(await ask(BOB, "/conversations")).not.toContain("4711");
  expect(await ask(BOB, "/resume 2")).toContain("There is no conversation 2 here");
  expect(await askInGroup(ANN, "/conversations")).toContain("You may not");
  expect(await ask(ANN, "/resume one")).toContain("Add a number");
  await ask(ANN, "/resume 1");
  await ask(ANN, "Q2");
  expect(
    model.requests
      .at(-1)
      .body.messages.slice(1)
      .map(({ content }) => content),
  ).toEqual(["my code is 4711", "Hello.", "Q2"]);
});

it("pages a long list", async () => {
  const { ask, telegram, settled } = await start();
  for (const _ of range(21)) telegram.say(OWNER, "/new");
  await settled();
  expect(await ask(OWNER, "/conversations")).toContain("/conversations 2 shows older ones");
  expect((await ask(OWNER, "/conversations 2")).match(/\(empty\)/g)).toHaveLength(2);
});

it("deletes a conversation from every table, without renumbering the rest or answering a redelivery", async () => {
  const { ask, model, paw, telegram, settled } = await start();
  model.respond = ({ said }) => ({ text: `You said ${said}` });
  const update = telegram.say(ANN, "zebra");
  await settled();
  for (const text of ["/new", "walrus"]) await ask(ANN, text);
  expect(await ask(ANN, "/delete 1")).toBe("Deleted conversation 1.");
  expect(await ask(ANN, "/delete 1")).toContain("There is no conversation 1");
  expect(everythingStored(paw)).not.toContain("zebra");
  expect(everythingStored(paw)).toContain("walrus");
  expect(await ask(ANN, "/delete 2")).toContain("started a new one");
  telegram.push({ message: update.message });
  await ask(ANN, "again");
  expect(model.requests.at(-1).raw).not.toContain("walrus");
  expect(model.requests.map(({ said }) => said)).toEqual(["zebra", "walrus", "again"]);
});

it("compacts on request: the model then reads the summary, and the transcript stays", async () => {
  const { ask, model, paw } = await start();
  expect(await ask(ANN, "/compact")).toBe("There is nothing to compact.");
  await ask(ANN, "a long story about a zebra");
  model.respond = () => ({ text: "Ann likes stripes." });
  expect(await ask(ANN, "/compact")).toContain("Compacted");
  model.respond = answer;
  await ask(ANN, "Q1");
  expect(model.requests.at(-1).raw).toContain("Ann likes stripes.");
  expect(model.requests.at(-1).raw).not.toContain("zebra");
  expect(await ask(ANN, "/conversations")).toContain("a long story about a zebra");
  expect(everythingStored(paw)).toContain("Ann likes stripes.");
});
