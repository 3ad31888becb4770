import { expect, it } from "vitest";
import { sql } from "../../support/store.ts";
import { until } from "../../support/util.ts";
import { askAndDecide, pendingApprovals, post } from "../outside/support.ts";
import { startWithDouble } from "./rig.ts";

const answers = (agent) => agent.notes("permission").map(({ optionId, outcome }) => optionId ?? outcome);

it("shows the owner the exact call, and runs it once for each approval", async () => {
  const { paw, agent } = await startWithDouble();
  const { request, reply } = await askAndDecide(paw, "ask", "approve");
  expect(request).toMatchObject({ tool: "Run make", fields: [{ name: "command", value: "make" }] });
  expect(reply).toContain("Made.");
  expect((await askAndDecide(paw, "ask", "deny")).reply).toContain("paw did not permit: Run make");
  expect(answers(agent)).toEqual(["id-allow_once", "id-reject_once"]);
});

it('keeps an "always" itself, where a read-only mode still overrides it', async () => {
  const { paw, agent } = await startWithDouble();
  await askAndDecide(paw, "ask", "approve", "always");
  expect(await paw.ask("ask")).toBe("Made.");
  for (const mode of ["ask", "plan"]) {
    await paw.ask(`/mode ${mode}`);
    expect(await paw.ask("ask")).toContain("paw did not permit");
  }
  expect(answers(agent)).toEqual(["id-allow_once", "id-allow_once", "id-reject_once", "id-reject_once"]);
});

it("withdraws a request on /stop, and refuses one that expires", async () => {
  const { paw, agent } = await startWithDouble();
  const { request } = await askAndDecide(paw, "ask", "stop");
  await agent.noted("permission");
  expect(await paw.ask(`/approve ${request.code}`)).toContain("No request is waiting");

  await post(paw, "ask");
  await until("the request", async () => (await pendingApprovals(paw)).length > 0);
  sql(paw, "UPDATE waits SET expires_at = 1");
  await agent.noted("permission", 2);
  expect(answers(agent)).toEqual(["cancelled", "id-reject_once"]);
});

it('edits in a further root unasked from the level "auto-edit"', async () => {
  const below = await startWithDouble();
  expect((await askAndDecide(below.paw, "edit", "deny")).request.reason).toContain("outside the workspace");
  const { paw } = await startWithDouble({ settings: { approval: "auto-edit" } });
  expect(await paw.ask("edit")).toBe("Made.");
});

it.each([
  [{}, /^Made\.$/],
  [{ tools: "minimal" }, /did not permit/],
  [{ deny_tools: ["exec"] }, /did not permit/],
  [{ deny_commands: ["make"] }, /did not permit/],
])('asks nobody at the level "auto", and still follows the policy %j', async (policy, reply) => {
  const { paw } = await startWithDouble({ settings: { approval: "auto", ...policy } });
  expect(await paw.ask("ask")).toMatch(reply);
});
