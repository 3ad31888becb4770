// A scripted chat-completions endpoint. Like the real ones, it refuses a wrong key and a history that does not add up.
import { onTestFinished } from "vitest";
import { deferred } from "../../src/kit/time.ts";
import { json, listen, sleep } from "./util.ts";

export const MODEL_KEY = "canary-model-key-for-tests";

/** Answers the last `Q<n>` with `A<n>.`, and anything else with `Hello.`. */
export function answer({ said }) {
  const number = said.match(/\bQ\d+\b/g)?.at(-1);
  return { text: number ? `A${number.slice(1)}.` : "Hello." };
}

export class Model {
  /** `{ body, raw, headers, said, results }`: `said` is the newest user text, `results` the tool results since. */
  requests = [];
  /**
   * May be async. Returns one of
   * - `{ text }`, or `{ pieces, gapMs }` with an array or an async iterable of texts;
   * - `{ calls: [[name, input]] }`, with or without text;
   * - `{ deltas }`, sent as they are;
   * - `{ status, error, headers }`, where `error` is a message or the error object.
   * `finish` sets the finish reason and `usage` the counts, as `{ input, output, cached }` or in the wire's own names.
   * `cut` drops the connection in place of the ending.
   */
  respond = answer;
  /** Ends in `/v1`. */
  url = "";
  server;
  close;
  #calls = 0;

  /** Closes when the test ends. */
  static async start() {
    const model = await Model.listen();
    onTestFinished(model.close);
    return model;
  }

  static async listen() {
    const model = new Model();
    const { url, server, close } = await listen((request, response, body) => model.#handle(request, response, body));
    return Object.assign(model, { url: `${url}/v1`, server, close });
  }

  /** The part of a paw config that makes this the default agent's model. */
  get config() {
    return {
      providers: { local: { type: "openai-compatible", base_url: this.url, api_key: MODEL_KEY } },
      agents: { default: { model: "local/test" } },
    };
  }

  async #handle({ method, url, headers }, response, bytes) {
    const refuse = (status, error, extra = {}) =>
      json(response, status, { error: typeof error === "string" ? { message: error } : error }, extra);
    if (method !== "POST" || url !== "/v1/chat/completions") return refuse(404, `no route for ${method} ${url}`);
    if (headers.authorization !== `Bearer ${MODEL_KEY}`) return refuse(401, "Incorrect API key provided");

    const raw = bytes.toString();
    const body = JSON.parse(raw);
    const newest = body.messages.findLastIndex(({ role }) => role === "user");
    const since = body.messages.slice(newest + 1).filter(({ role }) => role === "tool");
    const request = { body, raw, headers, said: textOf(body.messages[newest]), results: since.map(textOf) };
    this.requests.push(request);
    const fault = faultIn(body);
    if (fault) return refuse(400, fault);

    const reply = await this.respond(request);
    if (reply.status) return refuse(reply.status, reply.error ?? "scripted failure", reply.headers);
    await this.#stream(request, reply, response);
  }

  async #stream({ body, raw }, reply, response) {
    const event = (chunk) => `data: ${JSON.stringify({ object: "chat.completion.chunk", ...chunk })}\n\n`;
    const choice = (delta, finish_reason = null) => event({ choices: [{ index: 0, delta, finish_reason }] });
    response.writeHead(200, { "content-type": "text/event-stream" });
    for await (const piece of reply.deltas ?? reply.pieces ?? (reply.text === undefined ? [] : [reply.text])) {
      if (response.destroyed) return;
      response.write(choice(typeof piece === "string" ? { content: piece } : piece));
      if (reply.gapMs) await sleep(reply.gapMs);
    }
    for (const [index, [name, input]] of (reply.calls ?? []).entries()) {
      const call = { name, arguments: JSON.stringify(input) };
      response.write(
        choice({ tool_calls: [{ index, id: `call_${++this.#calls}`, type: "function", function: call }] }),
      );
    }
    if (reply.cut) return response.write(":\n\n", () => response.socket?.end());

    const { finish = reply.calls ? "tool_calls" : "stop" } = reply;
    const { input = Math.ceil(raw.length / 4), output = 5, cached = 0, ...named } = reply.usage ?? {};
    const usage = { prompt_tokens: input, completion_tokens: output, prompt_tokens_details: { cached_tokens: cached } };
    const counts = body.stream_options?.include_usage ? event({ choices: [], usage: { ...usage, ...named } }) : "";
    response.end(`${choice({}, finish)}${counts}data: [DONE]\n\n`);
  }
}

function textOf(message) {
  const content = message?.content ?? "";
  return typeof content === "string" ? content : content.flatMap((part) => part.text ?? []).join("\n");
}

function faultIn({ model, stream, messages, tools }) {
  if (!model || !stream) return "this endpoint needs a model and stream: true";
  if (tools?.length === 0) return "tools must not be empty";
  let unanswered = [];
  for (const { role, content, tool_calls, tool_call_id } of messages) {
    if (role === "tool") {
      if (!unanswered.includes(tool_call_id)) return `the tool result ${tool_call_id} answers no call`;
      unanswered = unanswered.filter((id) => id !== tool_call_id);
      continue;
    }
    if (unanswered.length > 0) break;
    if (role === "assistant" && !content && !tool_calls?.length) return "an assistant message must not be empty";
    unanswered = tool_calls?.map(({ id }) => id) ?? [];
  }
  return unanswered.length > 0 ? `the tool call ${unanswered[0]} has no result` : undefined;
}

/** A message such as `exec {"command":"ls"}`, one call a line, makes those calls. The answer then quotes the results. */
export function callTools(request) {
  const calls = [...request.said.matchAll(/(\w+) (\{.*\})$/gm)].map(([, name, input]) => [name, JSON.parse(input)]);
  if (calls.length === 0) return answer(request);
  return request.results.length === 0 ? { calls } : { text: `Got: ${request.results.join(", ")}` };
}

export const call = (name, input = {}) => `${name} ${JSON.stringify(input)}`;

/** Makes the model stream `first` and hold back `rest` until the returned function is called. */
export function holdBack(model, first, rest) {
  const released = deferred();
  async function* pieces() {
    yield first;
    await released.promise;
    yield rest;
  }
  model.respond = () => ({ pieces: pieces() });
  return released.resolve;
}
