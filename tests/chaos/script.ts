// What the model does for each kind of message. Message n holds "Qn", and its answer holds the marks of n.
import { MODEL_KEY } from "../support/model.ts";
import { sleep } from "../support/util.ts";

export const VAULT_SECRET = "canary-vault-secret-for-tests";
export const KEPT_FILE = "kept.txt";
export const EFFECTS_FILE = "effects.txt";

/** A draft holds back an ending that could be the start of a secret, so only a final message shows this whole. */
export const lastMark = (n) => `A${n}zcanary`;
export const marksOf = ({ n, kind }) => [...[...(kind === "long" ? "abc" : "a")].map((p) => `A${n}${p}`), lastMark(n)];
export const numberIn = (said) => Number(said.match(/(?<=\bQ)\d+\b/g)?.at(-1));

export const textOf = ({ n, kind }) => (kind === "leak" ? `Q${n} my key is ${VAULT_SECRET}` : `Q${n} ${kind}`);

/** `world` has `effectsUrl`, `secrets`, and `isHeld()`, which is true while a "held" message must go on waiting. */
export function replyTo(message, { results }, world) {
  const { n, kind } = message;
  const [first, last] = [`A${n}a `, ` ${lastMark(n)}`];
  const call = callFor(message, world);
  if (call && results.length === 0) return { calls: [call] };
  if (kind === "refused") return { status: 400, error: `This is not allowed for the key ${MODEL_KEY}` };
  if (kind === "streamed") return { pieces: [first, "one ", "two ", "three", last], gapMs: 200 };
  if (kind === "held") return { pieces: heldBack(first + last, world) };
  if (kind === "leak") return { pieces: [first, ...world.secrets.join(" ").match(/.{1,60}/g), last], gapMs: 120 };
  if (kind !== "long") return { text: `${first}done${last}` };
  const paragraphs = marksOf(message).slice(0, -1);
  return { text: paragraphs.map((mark) => `${mark}${" word".repeat(360)}`).join("\n\n") + last };
}

function callFor({ n, kind, run }, { effectsUrl }) {
  const exec = ["exec", { command: `echo ${kind}-${n} >> ${EFFECTS_FILE} && sleep 0.2` }];
  return {
    exec,
    denied: exec,
    post: ["fetch", { url: effectsUrl, method: "POST", body: `post-${n}` }],
    read: ["read_file", { path: KEPT_FILE }],
    schedule: ["schedule", { prompt: `Q${run} scheduled`, in: "1s" }],
  }[kind];
}

async function* heldBack(text, { isHeld }) {
  for (; isHeld(); await sleep(100)) yield { reasoning_content: "." };
  yield text;
}
