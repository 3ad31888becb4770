import { describe, expect, it } from "vitest";
import { MAX_PENDING } from "../../src/features/access/people.ts";
import { ANN, BOB, GROUP, OWNER, startChat } from "../support/chat.ts";
import { range, until } from "../support/util.ts";

const printedCode = (paw) => until("the pairing code", () => paw.output.match(/\/pair (\w{12})/)?.[1]);
const listed = async (paw) => JSON.parse((await paw.cli("access", "list", "--json")).stdout);

describe("the first owner", () => {
  it("pairs with the printed code, which works once; writing first makes nobody an owner", async () => {
    const { paw, ask, model } = await startChat({ config: { owners: [] } });
    const code = await printedCode(paw);
    expect(await ask(BOB, "Q1")).toContain("This paw is private");
    expect(await ask(BOB, "/pair 222222222222")).toContain("wrong");
    expect(await ask(ANN, `/pair ${code.toLowerCase()} `)).toContain("You are now the owner");
    expect(await ask(BOB, `/pair ${code}`)).toContain("wrong or has been used");
    expect(await ask(ANN, "/status")).toContain("Dead letters: 0");
    expect(model.requests).toEqual([]);
    expect((await listed(paw)).owner_code).toBeNull();
  });

  it("cannot pair in a group, where the code is spent and replaced", async () => {
    const { paw, ask, askInGroup } = await startChat({ config: { owners: [] } });
    const code = await printedCode(paw);
    expect(await askInGroup(ANN, `/pair ${code}`)).toBe("");
    expect(await ask(BOB, `/pair ${code}`)).toContain("wrong or has been used");
    expect(await ask(ANN, (await listed(paw)).owner_code)).toContain("You are now the owner");
  });
});

describe("pairing", () => {
  it("tells a stranger once, never in a group, and lets them in when the owner approves", async () => {
    const { paw, ask, askInGroup, telegram } = await startChat();
    expect(await askInGroup(ANN, "Q1")).toBe("");
    expect(await ask(ANN, "Q2")).toContain(`paw access approve telegram:${ANN}`);
    expect(await ask(ANN, "Q3")).toBe("");
    expect((await listed(paw)).people).toContainEqual(
      expect.objectContaining({ user: `telegram:${ANN}`, status: "pending" }),
    );
    expect((await paw.cli("access", "approve", `telegram:${ANN}`)).code).toBe(0);
    await telegram.shows(ANN, /has let you in/);
    expect(await ask(ANN, "Q4")).toBe("A4.");
    expect(await askInGroup(ANN, "Q5")).toBe("A5.");
    expect(await ask(ANN, "/status")).toContain("You may not use /status");
    await paw.cli("access", "remove", `telegram:${ANN}`);
    expect(await askInGroup(ANN, "Q6")).toBe("");
  });

  it("stops counting once the channel takes only its allowlist, and the list says so", async () => {
    const { paw, ask, restart } = await startChat();
    await paw.cli("access", "approve", `telegram:${BOB}`);
    expect(await ask(BOB, "Q1")).toBe("A1.");
    await restart({ access: "allowlist", allow: [ANN] });
    expect([await ask(BOB, "Q2"), await ask(ANN, "Q3"), await ask(OWNER, "Q4")]).toEqual(["", "A3.", "A4."]);
    const standings = Object.fromEntries((await listed(paw)).people.map(({ user, status }) => [user, status]));
    expect(standings).toEqual({ "telegram:1000": "owner", "telegram:1001": "member", "telegram:1002": "inactive" });
  });

  it("is managed with no daemon running", async () => {
    const { paw, ask } = await startChat();
    await paw.stop();
    expect((await paw.cli("access", "approve", `telegram:${ANN}`, "--owner")).stdout).toContain("now an owner");
    await paw.start();
    expect(await ask(ANN, "/status")).toContain("Dead letters");
  });
});

it("makes everyone in an allowed chat a member there, and only there", async () => {
  const { ask, askInGroup } = await startChat({ channel: { access: "allowlist", allow_chats: [GROUP] } });
  expect([await askInGroup(ANN, "Q1"), await ask(ANN, "Q2")]).toEqual(["A1.", ""]);
});

it("lets guests into an open channel, except those who were denied", async () => {
  const { paw, ask, askInGroup } = await startChat({ channel: { access: "open" } });
  await paw.cli("access", "deny", `telegram:${BOB}`);
  expect([await ask(ANN, "Q1"), await ask(BOB, "Q2")]).toEqual(["A1.", ""]);
  expect(await askInGroup(ANN, "/new")).toContain("You may not");
});

it("keeps no more than so many strangers' requests", async () => {
  const { paw, telegram, settled } = await startChat();
  for (const n of range(MAX_PENDING + 1)) telegram.mention(GROUP, 5000 + n, "hello");
  await settled();
  const { people } = await (await paw.http("/api/v1/access")).json();
  expect(people.filter(({ status }) => status === "pending")).toHaveLength(MAX_PENDING);
});

it("refuses a change that could not take effect, and says what to do", async () => {
  const { paw } = await startChat({ channel: { access: "allowlist" } });
  const refusals = [
    [["approve", "1001"], 2, "CHANNEL:USER"],
    [["approve", "telegrm:1"], 1, 'Did you mean "telegram"?'],
    [["approve", "telegram:1"], 1, "Add the id to allow"],
    [["deny", `telegram:${OWNER}`], 1, "named in the config"],
    [["remove", "telegram:7"], 1, "not on the list"],
  ];
  for (const [args, code, advice] of refusals) {
    expect(await paw.cli("access", ...args)).toMatchObject({ code, stderr: expect.stringContaining(advice) });
  }
});
