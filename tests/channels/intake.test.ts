import { expect, it } from "vitest";
import { MAX_ATTACHMENTS } from "../../src/channels/normalise.ts";
import { MAX_TEXT_LENGTH } from "../../src/contracts/message.ts";
import { queued } from "../../src/store/inbox.ts";
import { range, until } from "../support/util.ts";
import { createChannels } from "./rig.ts";

const message = (key, rest) => ({
  key,
  from: { channel: "test", chat: "1" },
  sender: { id: "1", name: "Sender", isBot: false },
  direct: true,
  mentioned: true,
  text: "",
  attachments: [],
  ...rest,
});

it("refuses a text beyond the limit with a notice, takes one at the limit, and leaves out files beyond theirs", async () => {
  const { store, start } = await createChannels();
  const { contexts, parts } = start();
  const context = await until("the adapter", () => contexts[0]);
  const attachments = range(MAX_ATTACHMENTS + 1).map((n) => ({ ref: `${n}`, name: "file", mime: "text/plain" }));
  await context.publish([
    message("long", { text: "a".repeat(MAX_TEXT_LENGTH + 1) }),
    message("full", { text: "a".repeat(MAX_TEXT_LENGTH), attachments }),
  ]);
  expect(await until("the notice", () => parts()[0])).toBe("That message is too long. The limit is 100000 characters.");
  const first = await queued(store, "test:1", "first");
  expect(first.message).toMatchObject({ key: "full", attachments: attachments.slice(0, MAX_ATTACHMENTS) });
});
