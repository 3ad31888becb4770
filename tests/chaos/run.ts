// One chaos run, from its plan to the evidence that the promises are judged by.
import { sleep } from "../support/util.ts";
import { planOf, STEP_MS } from "./plan.ts";
import { lastMark, numberIn } from "./script.ts";
import { World } from "./world.ts";

/** Waiting ends when nothing at all has happened for this long. What is missing by then counts against paw. */
const PATIENCE_MS = 90_000;
const IDLE_MS = 1500;

export async function chaos({ seed, seconds, postgres }) {
  const { steps, chatsEach } = planOf(seed, seconds);
  const world = await World.create({ chatsEach, postgres, long: seconds >= 60 });
  const { chats, strangers, faults } = world;
  const inChannel = (all, channel) => all.filter((chat) => chat.channel === channel);
  try {
    // Some platforms replay only the chats that paw has heard from.
    for (const chat of chats) world.say(chat, "plain");
    for (const chat of strangers) world.say(chat, "stranger");
    await settle(world);

    for (const step of steps) {
      if (step.fault) {
        await faults.up;
        faults.inflict(step);
      } else if (step.kind === "stranger") world.say(inChannel(strangers, step.channel)[0], step.kind);
      else world.say(inChannel(chats, step.channel)[step.chat], step.kind);
      world.decide();
      await sleep(STEP_MS);
    }
    let settled = await settle(world);
    while (settled && faults.isArmed) {
      for (const chat of chats) world.say(chat, faults.ofTool.length > 0 && chat === chats[0] ? "post" : "plain");
      settled = await settle(world);
    }
    const heldUp = settled ? await behindSlowChat(world) : [];
    const idleCalls = await whileIdle(world);
    return { seed, heldUp, idleCalls, ...(await evidenceOf(world)) };
  } catch (error) {
    console.error(world.paw.output.slice(-5000));
    throw error;
  }
}

/** Resolves to whether `isDone` came true, before everything stood still. */
async function patiently(world, isDone) {
  const progress = () => world.asked.length + world.chats.flatMap((chat) => chat.seen()).length;
  for (let [seen, since] = [progress(), Date.now()]; Date.now() - since < PATIENCE_MS; await sleep(200)) {
    if (await isDone()) return true;
    if (progress() !== seen) [seen, since] = [progress(), Date.now()];
  }
  return false;
}

/** Waits until paw has taken every message, and has nothing left to do. */
function settle(world) {
  return patiently(world, async () => {
    await world.faults.over();
    const { daemon } = world.paw;
    const isQuiet = isDone(world);
    await isQuiet.catch(() => {});
    await world.faults.over();
    // A fault that was still armed may have killed the daemon in the middle of those reads.
    return world.paw.daemon === daemon && isQuiet;
  });
}

async function isDone(world) {
  const isEmpty = async () => {
    const { inbound, outbound } = (await world.read("status")).queues;
    return inbound + outbound === 0;
  };
  world.decide(await world.deadLetters());
  if (!(await isEmpty())) return false;
  const recorded = await recordsOf(world);
  const isOver = ({ n, kind }) => (kind === "scheduled" ? recorded[n].made === recorded[n].length : recorded[n].length);
  return world.messages.every(isOver) && isEmpty();
}

/** For each message, paw's records of it: in its chat's trace, or among its schedule's runs. */
async function recordsOf(world) {
  const records = world.messages.map(() => []);
  for (const { conversation } of [...world.chats, ...world.strangers]) {
    const { messages } = await world.read("trace", { conversation, limit: 200 });
    for (const { text, outcome, reason, sender } of messages) {
      if (sender) records[numberIn(text)]?.push({ outcome, reason });
    }
  }
  for (const { n } of world.messages.filter(({ kind }) => kind === "scheduled")) {
    const { schedules } = await world.read("schedules", { search: `Q${n} scheduled` });
    records[n].made = schedules.length;
    for (const { id } of schedules) {
      const { runs } = await world.read("schedules/runs", { schedule: id });
      records[n].push(...runs.map(({ outcome, detail }) => ({ outcome, reason: detail })));
    }
  }
  return records;
}

/** Resolves to the chats that got no reply while one chat's answer would not end. */
async function behindSlowChat(world) {
  const [slow, ...others] = world.chats;
  world.held = true;
  const { n } = world.say(slow, "held");
  await patiently(world, () => world.asked.some((request) => request.n === n));
  const before = others.map((chat) => [chat, chat.seen().length]);
  for (const chat of others) world.say(chat, "plain");
  const waiting = () => before.flatMap(([chat, had]) => (chat.seen().length > had ? [] : chat.conversation));
  await patiently(world, () => waiting().length === 0);
  const heldUp = waiting();
  world.held = false;
  await settle(world);
  return heldUp;
}

/** Resolves to the number of model calls with nothing to do, through a kill and a reload. */
async function whileIdle({ model, faults }) {
  const before = model.requests.length;
  await faults.restart("SIGKILL");
  await faults.reload();
  await faults.over();
  await sleep(IDLE_MS);
  return model.requests.length - before;
}

/** Plain data. Only `records` and `deadLetters` are paw's own word. */
async function evidenceOf(world) {
  const { paw, model, platforms, faults, secrets, asked } = world;
  const [records, deadLetters, chats] = [await recordsOf(world), await world.deadLetters(), {}];
  for (const { conversation, channel, seen } of [...world.chats, ...world.strangers]) {
    chats[conversation] = { channel, seen: seen(), mayRepeat: platforms[channel].mayRepeat };
    await world.read("history", { conversation });
  }
  for (const path of ["status", "conversations", "approvals", "audit"]) await world.read(path);
  const calls = Object.fromEntries(Object.entries(platforms).map(([name, { tap }]) => [name, tap.calls]));
  const left = {
    model: model.requests.map(({ raw }) => raw),
    chat: Object.values(calls).flatMap((each) => each.map(({ text }) => text)),
    log: [paw.output],
    dashboard: world.shown,
  };
  const messages = world.messages.map((message) => {
    const { made } = records[message.n];
    return { ...message, made, records: [...records[message.n]] };
  });
  const { counts, doubts } = faults;
  const [effects, decisions] = [world.effects(), world.decisions];
  return { messages, chats, calls, asked, effects, decisions, deadLetters, secrets, left, doubts, faults: counts };
}

export function countsOf({ messages, chats, asked, effects, decisions, deadLetters, faults }) {
  const records = messages.flatMap((message) => message.records);
  const ended = (outcome) => records.filter((record) => record.outcome === outcome).length;
  const copies = ({ n, conversation }) => chats[conversation].seen.filter((text) => text.includes(lastMark(n))).length;
  const runs = messages.filter(({ kind }) => kind === "scheduled");
  return {
    messages: messages.length - runs.length,
    "scheduled runs": runs.flatMap((run) => run.records).length,
    ...{ answered: ended("answered"), ignored: ended("ignored"), failed: ended("failed") },
    ...{ "model calls": asked.length, "approvals decided": decisions, "outside effects": effects.length },
    "answers shown twice": messages.filter((message) => copies(message) > 1).length,
    "dead letters": deadLetters.length,
    ...Object.fromEntries(
      Object.entries(faults)
        .map(([kind, times]) => [`fault: ${kind}`, times])
        .sort(),
    ),
  };
}
