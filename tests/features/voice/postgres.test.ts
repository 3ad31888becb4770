import { describe, expect, it } from "vitest";
import { noPostgres, usePostgres } from "../../support/postgres.ts";
import { HOSTED, OWNER, startVoice } from "./rig.ts";

describe.skipIf(noPostgres)("on PostgreSQL", () => {
  const postgres = usePostgres();

  it("keeps a chat's choice, and answers a voice note with one", async () => {
    const store = { url: await postgres.database() };
    const { telegram, speakTo, hears } = await startVoice({ ...HOSTED, replies: "off" }, { store });
    telegram.say(OWNER, "/voice auto");
    speakTo(OWNER);
    expect((await hears(OWNER)).file.kind).toBe("voice");
  });
});
