// Providers that can also be set up: they list their models, and Ollama downloads them.
import { MODEL_KEY, Model } from "../support/model.ts";
import { json, listen } from "../support/util.ts";

/** The scripted model, behind a server that lists it. The caller closes it. */
export async function listenHosted(models = ["gpt-5-mini", "other"]) {
  const model = await Model.listen();
  const front = await listen(async ({ method, url, headers: { authorization = "" } }, response, body) => {
    if (method === "POST") {
      const answer = await fetch(new URL(url, model.url), { method, headers: { authorization }, body });
      return response.writeHead(answer.status, { "content-type": "text/event-stream" }).end(await answer.text());
    }
    if (url !== "/v1/models") return json(response, 404, { error: { message: "no such route" } });
    const given = authorization.replace("Bearer ", "");
    if (given !== MODEL_KEY) return json(response, 401, { error: { message: `Incorrect API key provided: ${given}` } });
    json(response, 200, { data: models.map((id) => ({ id })) });
  });
  return { model, url: `${front.url}/v1`, close: () => Promise.all([front.close(), model.close()]) };
}

/** Its library holds only qwen3. A pull waits halfway for `halfway`. The caller closes it. */
export async function listenOllama(models = []) {
  const ollama = { models, halfway: async () => {} };
  const server = await listen(async ({ method, url }, response, body) => {
    const route = `${method} ${url}`;
    if (route === "GET /api/tags") return json(response, 200, { models: models.map((name) => ({ name })) });
    const { model = "" } = JSON.parse(body.toString() || "{}");
    const tagged = model.includes(":") ? model : `${model}:latest`;
    const line = (value) => response.write(`${JSON.stringify(value)}\n`);
    if (route === "POST /api/pull" && tagged !== "qwen3:latest") {
      line({ status: "pulling manifest" });
      line({ error: "pull model manifest: file does not exist" });
    } else if (route === "POST /api/pull") {
      const layer = { status: "pulling a3de", digest: "sha256:a3de", total: 800e6 };
      for (const value of [{ status: "pulling manifest" }, layer, { ...layer, completed: 400e6 }]) line(value);
      await ollama.halfway();
      if (response.destroyed) return;
      models.push(tagged);
      for (const value of [{ ...layer, completed: 800e6 }, { status: "writing manifest" }, { status: "success" }])
        line(value);
    } else if (route === "POST /api/chat" && models.includes(tagged)) {
      line({ message: { role: "assistant", content: `Hello from ${model}.` }, done: true, done_reason: "stop" });
    } else return json(response, 404, { error: `model '${model}' not found` });
    response.end();
  });
  return Object.assign(ollama, server, { host: `127.0.0.1:${server.port}` });
}
