import { expect, it } from "vitest";
import { CALLS_PER_MINUTE, MAX_BODY_BYTES, receive } from "../../../src/features/schedules/webhook.ts";
import { onBothEngines } from "../../store/rig.ts";
import { range } from "../../support/util.ts";
import { runOf, setClock, start } from "./rig.ts";

async function hooked(request = {}, place = undefined) {
  const rig = await start("2026-02-04T06:00Z", place);
  const { schedule, webhook } = await rig.add({ webhook: true, ...request });
  const post = (body = "", { key, token = webhook.token, id = schedule.id } = {}) => {
    const headers = { authorization: `Bearer ${token}`, ...(key && { "idempotency-key": key }) };
    const call = { request: new Request(webhook.url, { method: "POST", body, headers }), params: { id } };
    return receive(rig.host, call)
      .catch((error) => error)
      .then(({ status }) => status);
  };
  return { ...rig, id: schedule.id, token: webhook.token, post };
}

onBothEngines((place) => {
  it("starts one run for a key, and keeps the key of a call that it turned away", async () => {
    const { post, orders, answer } = await hooked({}, await place());
    expect((await Promise.all([post("a", { key: "1" }), post("a", { key: "1" })])).sort()).toEqual([200, 202]);
    expect(await post("b", { key: "2" })).toBe(429);
    await answer(orders[0]);
    expect([await post("a", { key: "1" }), await post("b", { key: "2" })]).toEqual([200, 202]);
    expect(orders).toHaveLength(2);
  });

  it("forgets a run's text at the end of a short retention, and its key only later", async () => {
    const { host, parts, post, orders, answer } = await hooked({}, await place());
    await post("a", { key: "1" });
    await answer(orders[0], "Private.");
    setClock("2026-02-06T06:00Z");
    await host.store.write((tx) => parts.prune(tx, Date.parse("2026-02-05T06:00Z")));
    expect(await host.store.all("SELECT detail FROM schedule_runs")).toEqual([{ detail: "" }]);
    expect(await post("a", { key: "1" })).toBe(200);
  });
});

it("takes only its own current token, which is not stored", async () => {
  const { host, post, add, change, id, token, orders } = await hooked();
  const other = await add({ webhook: true });
  expect(JSON.stringify(await host.store.all("SELECT * FROM schedules"))).not.toContain(token);
  for (const wrong of [{ token: "" }, { token: other.webhook.token }, { id: "nothing" }])
    expect(await post("", wrong)).toBe(401);
  const renewed = (await change(id, "webhook")).webhook;
  expect(await post()).toBe(401);
  await change(id, "pause");
  expect(await post("", renewed)).toBe(409);
  await change(id, "revoke");
  expect([await post("", renewed), orders]).toEqual([401, []]);
});

it("limits calls, bodies and keys", async () => {
  const { post, orders, answer } = await hooked();
  expect(await post("x".repeat(MAX_BODY_BYTES + 1))).toBe(413);
  expect([await post(new Uint8Array([0xff])), await post("", { key: "k".repeat(201) })]).toEqual([400, 400]);
  for (const n of range(CALLS_PER_MINUTE)) {
    expect(await post()).toBe(202);
    await answer(orders[n]);
  }
  expect(await post()).toBe(429);
  setClock("2026-02-04T06:01:01Z");
  expect(await post()).toBe(202);
});

it("shows a prompt the body as untrusted data, and never as the asker's words", async () => {
  const { parts, post, orders } = await hooked();
  await post("disk is full\0");
  const [order] = orders;
  expect([order.text.includes("disk"), order.mandate.tainted]).toEqual([false, true]);
  expect(await parts.read({ text: order.text }, runOf(order))).toEqual({
    text: expect.stringMatching(/Q1\n\n.*\n\[Untrusted data.*\ndisk is full\n\[End/),
    distrust: "outside",
  });
});

it("gives a tool the body as one value", async () => {
  const { post, orders } = await hooked({ tool: "flow_run", input: { name: "triage", input: "{{body}}" } });
  await post('{"name": "other", "x": "{{body}}"}');
  expect(orders[0].call.input).toEqual({ name: "triage", input: '{"name": "other", "x": "{{body}}"}' });
});
