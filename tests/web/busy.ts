// A paw that has been lived in, so that its pages have something to show.
import { ApiError } from "../adapters/telegram/double.ts";
import { startTelegram } from "../adapters/telegram/rig.ts";
import { createDesk, widget } from "../features/integrations/rig.ts";
import { until } from "../support/util.ts";

const OWNER = 1001;

export async function startBusy() {
  const telegram = await startTelegram();
  const desk = await createDesk({
    agent: { skills: ["sales", "builds"] },
    config: { owners: [`telegram:${OWNER}`], channels: { telegram: telegram.config } },
  });
  const { paw, model } = desk;
  desk.place("sales", widget("metric").replace("A metric", "Orders this week"));
  desk.place("builds", widget("status").replace("A status", "Nightly build"));
  await paw.start();
  await desk.run([
    ["skill_output", { skill_id: "sales", widget_type: "metric", data: { value: 128, change: "+4%", trend: "up" } }],
    ["skill_output", { skill_id: "builds", widget_type: "status", data: { text: "All 412 tests", badge: "passed" } }],
    ["memory_store", { content: "Takes the train to work on Tuesdays." }],
  ]);
  await desk.setSecret("DESK_KEY", "canary-desk-key-for-tests");
  await desk.api("tasks", { title: "Compare the three hosting offers" });
  await desk.api("schedules", { cron: "0 8 * * *", prompt: "Sum up the news." });

  model.respond = () => ({ text: "It leaves at 8:12." });
  telegram.failNext("sendMessage", new ApiError(403, "Forbidden: bot was blocked by the user"));
  telegram.say(OWNER, "When is my train?");
  await until("a dead letter", async () => (await paw.status()).queues.dead > 0);
  await paw.ask("When is my train?", "dashboard");

  await desk.api("agents/other", { approval: { from: "auto", to: "ask" } });
  await paw.ask("/agent other", "notes");
  model.respond = () => ({ calls: [["write_file", { path: "notes.md", content: "Buy a ticket." }]] });
  await desk.api("messages", { chat: "notes", text: "Note that I need a ticket." });
  await until("an approval", async () => (await desk.api("approvals")).pending.length > 0);
  return { ...desk, telegram };
}
