import { readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import * as z from "zod";
import { PAGES, ROOT, read } from "../docs/pages.ts";
import { useDaemon } from "./rig.ts";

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
  const source = files.map((file) => read(`src/features/${file}`)).join("\n");
  const routes = [...source.matchAll(/method: "(\w+)",\s+path: "(\/[^"]*)"/g)].map(
    ([, verb, path]) => `${verb} ${path}`,
  );
  expect(routes.length).toBeGreaterThan(20);
  expect(operations.map(({ route }) => route)).toEqual(expect.arrayContaining(routes));
});

it("describes exactly the routes that docs/api.md promises, and marks the others internal", () => {
  const page = read("docs/api.md");
  const promised = [...page.matchAll(/^\| `((?:GET|POST) \S+)`/gm)].map(([, route]) =>
    route.replace(/\/[A-Z]+$/, (name) => `/:${name.slice(1).toLowerCase()}`),
  );
  const stable = operations.filter((operation) => !operation["x-internal"]);
  expect(stable.map(({ route }) => route).sort()).toEqual(promised.sort());
});

it("marks no route internal that a page of the docs names", () => {
  const internal = operations.filter((operation) => operation["x-internal"]).map(({ route }) => route.split(" ")[1]);
  const named = PAGES.flatMap((page) => read(page).match(/(?<=[ `]|:7297)\/api\/v1\/[\w/-]+/g) ?? []);
  expect(named).toContain("/api/v1/messages");
  expect(named.filter((path) => internal.includes(path))).toEqual([]);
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
