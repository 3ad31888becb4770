// Times one flow of ten nodes, six of them agents, against a model with a fixed delay: compiled, and node by node.
import { setTimeout as sleep } from "node:timers/promises";
import { stringify } from "smol-toml";
import { Daemon, median, talkingTo } from "./daemon.mjs";
import { TOKEN, World } from "./world.mjs";

const DELAY_MS = 500;
const ROUNDS = 5;
const LIMIT = 0.5;
const RUNS = "/api/v1/flows/runs";

const agent = (id) => ({ id, kind: "agent", prompt: `Give the ${id} for: {{input}}` });
const path = (...ids) => ids.slice(1).map((to, at) => ({ from: ids[at], to }));
const ANGLES = ["facts", "risks", "costs"];
const CHAIN = ["outline", "draft", "final"];

/** Three agents that can run side by side, and then three that can be one call. */
const FLOW = stringify({
  collapse: true,
  nodes: [
    { id: "start", kind: "trigger" },
    { id: "topic", kind: "data", template: "Topic: {{input}}" },
    ...ANGLES.map(agent),
    { id: "notes", kind: "merge" },
    ...CHAIN.map(agent),
    { id: "out", kind: "output" },
  ],
  edges: [
    ...path("start", "topic"),
    ...ANGLES.flatMap((id) => path("topic", id, "notes")),
    ...path("notes", ...CHAIN, "out"),
  ],
});

/** The time is the daemon's own, from the run's first commit to its last. */
async function time(paw, serial) {
  let run = await paw.post(RUNS, { name: "bench", input: "a new office", files: { bench: FLOW }, serial });
  while (run.state === "running") {
    await sleep(DELAY_MS / 2);
    run = await (await fetch(`${paw.url}${RUNS}/${run.id}`, { headers: { authorization: `Bearer ${TOKEN}` } })).json();
  }
  if (run.state !== "done") throw new Error(`the flow did not finish: ${run.error}`);
  return { ms: run.finished_at - run.started_at, calls: run.model_calls };
}

/** Node by node, then compiled. They take turns, so that whatever else the machine does weighs on both. */
async function compare(paw) {
  const rounds = [];
  while (rounds.length < ROUNDS) rounds.push([await time(paw, true), await time(paw, false)]);
  return rounds[0].map(({ calls }, at) => ({ calls, ms: median(rounds.map((round) => round[at].ms)) }));
}

const world = Object.assign(await World.start(), { modelMs: DELAY_MS });
const { providers, agents } = talkingTo(world, []);
const [walked, compiled] = await Daemon.with({ providers, agents }, compare).finally(() => world.close());
const ratio = compiled.ms / walked.ms;
console.log(`A flow of ten nodes, with a model that takes ${DELAY_MS} ms (median of ${ROUNDS} runs):`);
console.log(`  node by node  ${walked.ms} ms, ${walked.calls} model calls`);
console.log(`  compiled      ${compiled.ms} ms, ${compiled.calls} model calls`);
console.log(`  ratio         ${ratio.toFixed(2)} (limit ${LIMIT})`);
if (ratio > LIMIT) process.exitCode = 1;
