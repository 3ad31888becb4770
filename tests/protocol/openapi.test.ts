import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import * as z from "zod";
import { useDaemon } from "./rig.ts";

const ROOT = join(import.meta.dirname, "../..");
const daemon = useDaemon();
let document = {};
let operations = [];

beforeAll(async () => {
  document = await (await daemon.paw.http("/api/v1/openapi.json")).json();
  operations = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, rest]) => ({
      route: `${method.toUpperCase()} ${path.replace(/\{(\w+)\}/g, ":$1")}`,
      ...rest,
    })),
  );
});

it("lists every route that a feature's source spells out", () => {
  const files = readdirSync(join(ROOT, "src/features"), { recursive: true }).filter((file) => file.endsWith(".ts"));
  const source = files.map((file) => readFileSync(join(ROOT, "src/features", file), "utf8")).join("\n");
  const routes = [...source.matchAll(/method: "(\w+)",\s+path: "(\/[^"]*)"/g)].map(
    ([, verb, path]) => `${verb} ${path}`,
  );
  expect(routes.length).toBeGreaterThan(20);
  expect(operations.map(({ route }) => route)).toEqual(expect.arrayContaining(routes));
});

it("describes exactly the routes that docs/api.md promises, and marks the others internal", () => {
  const page = readFileSync(join(ROOT, "docs/api.md"), "utf8");
  const promised = [...page.matchAll(/^\| `((?:GET|POST) \S+)`/gm)].map(([, route]) =>
    route.replace(/\/[A-Z]+$/, (name) => `/:${name.slice(1).toLowerCase()}`),
  );
  const stable = operations.filter((operation) => !operation["x-internal"]);
  expect(stable.map(({ route }) => route).sort()).toEqual(promised.sort());
});

it("asks for a token wherever the daemon does", async () => {
  for (const { route, security } of operations) {
    const [method, path] = route.split(" ");
    const { status } = await fetch(daemon.paw.url + path.replaceAll(":", ""), { method });
    expect(status === 401, route).toBe(security.length > 0);
  }
});

it.each([
  ["/api/v1/status"],
  ["/api/v1/tools"],
  ["/api/v1/messages", { chat: "a", text: "Q1" }],
  ["/api/v1/messages", { chat: "a", text: "Q1", wait: true }],
  ["/api/v1/messages", { chat: "a" }],
])("fits the answer of %s to %j, field for field", async (path, body) => {
  const response = await daemon.paw.http(path, body);
  const { schema } = document.paths[path][body ? "post" : "get"].responses[response.status].content["application/json"];
  const resolved = schema.$ref ? document.components.schemas.Problem : schema;
  const answer = await response.json();
  expect(z.fromJSONSchema(resolved).safeParse(answer).error?.issues[0]).toBeUndefined();
  if (resolved.properties)
    expect(Object.keys(resolved.properties)).toEqual(expect.arrayContaining(Object.keys(answer)));
});
