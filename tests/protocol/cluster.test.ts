import { describe, expect, it } from "vitest";
import { startNodes } from "../cluster/rig.ts";
import { holdBack } from "../support/model.ts";
import { noPostgres, usePostgres } from "../support/postgres.ts";
import { connect } from "./rig.ts";

describe.skipIf(noPostgres)("on another node", () => {
  const postgres = usePostgres();

  it("a prompt goes on to its end, a followed chat keeps up, and a cursor is known to be stale", async () => {
    const { model, nodes } = await startNodes(await postgres.database());
    const [first, second] = await Promise.all(nodes.map((paw) => connect(paw)));
    const { cursor } = await first.ask({ type: "activity" });
    expect(await second.ask({ type: "activity", after: cursor })).toMatchObject({ missed: true });
    const following = second.send({ type: "follow" });
    await second.hears(following, "snapshot");

    const release = holdBack(model, "The first half of this answer, ", "and the rest.");
    const prompt = { type: "prompt", text: "hi", key: "once" };
    const { turn } = await first.ask(prompt);
    await second.hears(following, "draft", ({ text }) => text.includes("first half"));
    first.socket.terminate();
    const resumed = second.send(prompt);
    await second.hears(resumed, "accepted");
    release();

    const reply = "The first half of this answer, and the rest.";
    expect(await second.hears(resumed, "done")).toMatchObject({ turn, reply });
    await second.hears(following, "done");
    expect(second.of(following).flatMap(({ line }) => line?.text ?? [])).toEqual(["hi", reply]);
    expect(model.requests).toHaveLength(1);
  });
});
