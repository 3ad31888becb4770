import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { describe, expect, it, onTestFinished } from "vitest";
import { Program } from "../../../src/kit/program.ts";
import { freePort, json, scratch, serve, until } from "../../support/util.ts";
import { createServer } from "./modern.mjs";
import { connect, double, here, isAlive, real } from "./rig.ts";

/** It takes no address to listen on, so one is slipped in. */
const ON_LOOPBACK = `data:text/javascript,import { Server } from "node:net"; const { listen } = Server.prototype;
  Server.prototype.listen = function (port, done) { return listen.call(this, port, "127.0.0.1", done); };`;

async function everythingOverHttp(port) {
  const command = [process.execPath, "--import", ON_LOOPBACK, real("server-everything"), "streamableHttp"];
  const program = new Program({ command, cwd: "/", env: { PORT: String(port) } });
  program.child.stdout.resume();
  onTestFinished(() => program.stop());
  await until("the server", () => fetch(`http://127.0.0.1:${port}/`).catch(() => false), 60_000);
  return program;
}

describe("the reference servers", () => {
  it("calls server-everything over stdio, and puts every kind of content into words", async () => {
    const { run, text } = connect({ command: [process.execPath, real("server-everything"), "stdio"] });
    expect(await run("get-sum", { a: 40, b: 2 })).toMatchObject({
      text: expect.stringContaining("42"),
      distrust: "outside",
    });
    expect(await text("get-tiny-image")).toMatch(/\[\d+ bytes of image\/png, which cannot be shown here\]/);
    expect(await text("get-resource-links", { count: 1 })).toMatch(/\[Link: .*demo:\/\//);
    expect(await text("get-resource-reference", { resourceType: "Text", resourceId: 1 })).toContain("plaintext");
    expect(await text("get-structured-content", { location: "Chicago" })).toContain("temperature");
    expect(await run("get-sum", { a: "x" })).toMatchObject({ failed: true, loads: ["mcp_s_get-sum"] });
  });

  it("calls it over HTTP, goes on after its restart, and notices its death in mid-call", async () => {
    const port = await freePort();
    const first = await everythingOverHttp(port);
    const { text, run } = connect({ url: `http://127.0.0.1:${port}/mcp` });
    expect(await text("echo", { message: "one" })).toBe("Echo: one");
    await first.stop();
    const second = await everythingOverHttp(port);
    expect(await text("echo", { message: "two" })).toBe("Echo: two");
    // The new session's list is fetched and its log lines are read, so the next POST is the long call's.
    await text("echo", { message: "three" });
    for (const _ of [1, 2]) await new Promise(setImmediate);
    const posted = new Promise((done) => second.child.stdout.on("data", (line) => /POST/.test(line) && done(true)));
    const long = run("trigger-long-running-operation", { duration: 100, steps: 1000 });
    await posted;
    await second.stop();
    expect((await long).text).toContain("may have taken effect");
  });

  it("reads through server-filesystem, and passes on its refusal", async () => {
    const [folder, other] = [scratch(), scratch()];
    writeFileSync(join(folder, "a.txt"), "héllo");
    const { run, text } = connect({ command: [process.execPath, real("server-filesystem"), folder] });
    expect(await text("read_text_file", { path: join(folder, "a.txt") })).toBe("héllo");
    expect(await run("list_directory", { path: other })).toMatchObject({
      failed: true,
      text: expect.stringContaining("denied"),
    });
  });
});

describe("the new generation", () => {
  it("is spoken over stdio", async () => {
    const { text } = connect({ command: [process.execPath, here("modern.mjs")] });
    expect(await text("double", { n: 4 })).toBe("twice is 8");
  });

  it("is spoken over HTTP with the configured headers, and a wrong token is named", async () => {
    const handler = createMcpHandler(createServer, { legacy: "reject" });
    const { url } = await serve(async ({ method, headers }, response, body) => {
      if (headers.authorization !== "Bearer right") return json(response, 401, {});
      const answer = await handler.fetch(new Request(url, { method, headers, body: body.length ? body : undefined }));
      response.writeHead(answer.status, Object.fromEntries(answer.headers));
      for await (const chunk of answer.body ?? []) response.write(chunk);
      response.end();
    });
    expect(await connect({ url, headers: { Authorization: "Bearer right" } }).text("double", { n: 2 })).toBe(
      "twice is 4",
    );
    await expect(connect({ url }).list()).rejects.toThrow(/refused paw \(HTTP 401\)/);
  });
});

describe("a server's life", () => {
  it("keeps the first 2,000 tools", async () => {
    expect(await connect(double({ filler: 2000 })).list()).toHaveLength(2000);
  });

  it("starts once for calls at the same time, reads every page, and follows a change of the list", async () => {
    const server = double({ filler: 100 });
    const { list, text } = connect({ command: server.command });
    expect(await Promise.all([text("filler_99"), text("grow")])).toEqual(["filler 99", "grew"]);
    await until("the new tool", async () => (await list()).length === 107);
    expect(await text("grown")).toBe("here");
    expect(server.pids()).toHaveLength(1);
  });

  it("reports a crash with its last words, does not repeat the call, and restarts ever later", async () => {
    const server = double();
    const { text } = connect({ command: server.command });
    expect(await text("crash")).toMatch(/"s" exited with code 3.*out of cheese.*not sent again/s);
    expect(server.notes().filter((line) => line === "crashing")).toHaveLength(1);
    expect(await text("pid")).toBe(`pid ${server.pids()[1]}`);
    await until("a pause", async () => /tried again in \d+ s/.test(await text("crash")), 60_000);
  });

  it("cancels a call that is stopped or takes too long, and keeps the server", async () => {
    const server = double();
    const { run, text } = connect({ command: server.command, timeout_seconds: 3 });
    const stop = new AbortController();
    const stopped = run("hang", {}, stop.signal);
    await until("the call", () => server.notes().includes("hanging"));
    stop.abort(new Error("stopped"));
    await expect(stopped).rejects.toThrow("stopped");
    expect(await text("hang")).toContain("no answer within 3 s");
    await until("two cancellations", () => server.notes().filter((line) => line === "cancelled").length === 2);
    expect(server.pids().filter(isAlive)).toHaveLength(1);
  });

  it("is ended when idle, and its list is kept", async () => {
    const server = double({ wrapped: true });
    const { list, text } = connect({ command: server.command, idle_seconds: 0.05 });
    await list();
    await until("its end", () => !server.pids().some(isAlive));
    expect(await list()).toHaveLength(6);
    expect(server.pids()).toHaveLength(1);
    expect(await text("pid")).toBe(`pid ${server.pids()[1]}`);
  });

  it("says why a server is of no use", async () => {
    await expect(connect({ command: ["no-such-server"] }).list()).rejects.toThrow("no-such-server was not found");
    const broken = connect({ command: ["sh", "-c", "echo API_KEY is missing >&2; exit 2"] });
    await expect(broken.list()).rejects.toThrow(/code 2.*API_KEY is missing/s);
    await expect(connect({ url: `http://127.0.0.1:${await freePort()}` }).list()).rejects.toThrow("ECONNREFUSED");
    const { url } = await serve((_, response) => json(response, 404, {}));
    await expect(connect({ url }).list()).rejects.toThrow("often ends in /mcp");
    expect(await connect({ command: double().command }).text("flood")).toContain("more than 16 MiB");
  });

  it("sends its headers to no other address", async () => {
    const seen = [];
    const other = await serve(({ headers }, response) => json(response, 200, seen.push(headers)));
    const { url } = await serve((_, response) => json(response, 307, {}, { location: other.url }));
    await expect(connect({ url, headers: { "X-Key": "k" } }).list()).rejects.toThrow('"s"');
    expect(seen).toEqual([]);
  });
});
