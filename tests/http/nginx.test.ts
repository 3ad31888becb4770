// The server block of docs/remote.md in a real nginx. Only its addresses and certificate are replaced.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { request } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { certificateIn } from "../support/certificate.ts";
import { Paw, TOKEN } from "../support/paw.ts";
import { needProgram } from "../support/programs.ts";
import { freePort, range, until } from "../support/util.ts";

const program = needProgram("nginx");
const OWNER = { authorization: `Bearer ${TOKEN}` };
const cleanUps = [];
let paw: Paw;
let port = 0;
let origin = "";
let ca = "";

/** What a browser at `origin` sends. */
const browser = (headers) => ({ ca, headers: { host: new URL(origin).host, origin, ...headers } });

async function call(path, headers = {}, body = undefined, localAddress = "127.0.0.1") {
  const options = { ...browser(headers), method: body ? "POST" : "GET", localAddress, agent: false };
  const [response] = await once(
    request(`https://127.0.0.1:${port}${path}`, options).end(JSON.stringify(body)),
    "response",
  );
  return response;
}

const statusOf = async (...how) => (await call(...how)).resume().statusCode;

beforeAll(async () => {
  if (!program) return;
  port = await freePort();
  origin = `https://server.test:${port}`;
  paw = await Paw.create({ server: { public_url: origin } }, (cleanUp) => cleanUps.push(cleanUp));
  await paw.start();
  const { certificate, key } = certificateIn(paw.folder);
  ca = readFileSync(certificate, "utf8");
  const block = readFileSync(join(import.meta.dirname, "../../docs/remote.md"), "utf8")
    .match(/```nginx\n(.*?)```/s)[1]
    .replace("listen 443", `listen 127.0.0.1:${port}`)
    .replace(/\S+fullchain.pem/, certificate)
    .replace(/\S+privkey.pem/, key)
    .replace("paw.example", "server.test")
    .replace("http://127.0.0.1:7297", paw.url);
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  const config = `daemon off; master_process off; pid nginx.pid; events {} http { access_log off; ${temporary.join(" ")} ${block} }`;
  writeFileSync(join(paw.folder, "nginx.conf"), config);
  const nginx = spawn(program, ["-p", paw.folder, "-c", "nginx.conf", "-e", "stderr"], { stdio: "inherit" });
  const exited = once(nginx, "exit");
  cleanUps.push(() => nginx.kill() && exited);
  await until("nginx", async () => (await statusOf("/healthz").catch(() => 0)) === 200);
});

afterAll(async () => {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
});

it("signs nobody in for coming through the proxy, whatever the headers claim", async () => {
  const claims = {
    "x-forwarded-for": "127.0.0.1",
    "x-real-ip": "127.0.0.1",
    forwarded: "for=127.0.0.1",
    "x-forwarded-user": "owner",
    "remote-user": "owner",
    "tailscale-user-login": "owner@example.com",
  };
  expect(await statusOf("/", claims)).toBe(200);
  expect(await statusOf("/api/v1/status", claims)).toBe(401);
  expect(await statusOf("/api/v1/devices", claims, {})).toBe(401);
  expect(await statusOf("/api/v1/sign-in", claims, {})).toBe(401);
  expect(await statusOf("/api/v1/status", { ...OWNER, origin: "https://other.example" })).toBe(403);
  const [error] = await once(new WebSocket(`wss://127.0.0.1:${port}/ws`, browser(claims)), "error");
  expect(error.message).toContain("401");
});

it("pairs a device, and carries its event stream and its socket", async () => {
  const { code, url } = JSON.parse(await text(await call("/api/v1/devices", OWNER, {})));
  expect(url).toBe(`${origin}/#code=${code}`);
  const { token } = JSON.parse(await text(await call("/api/v1/sign-in", {}, { code })));
  const device = { authorization: `Bearer ${token}` };

  const stream = await call("/api/v1/events", device);
  onTestFinished(() => stream.destroy());
  let heard = "";
  stream.on("data", (chunk) => (heard += chunk));
  await paw.ask("through nginx");
  await until("the event", () => heard.includes("through nginx"));

  const socket = new WebSocket(`wss://127.0.0.1:${port}/ws`, browser(device));
  onTestFinished(() => socket.terminate());
  let answers = "";
  socket.on("message", (line) => (answers += line));
  await once(socket, "open");
  socket.send('{"type":"ping","id":1}\n');
  await until("the pong", () => answers.includes('"pong"'));
});

it("counts tries by the address that nginx saw, not the one that a client claims", async () => {
  const guess = (n, from) => statusOf("/api/v1/sign-in", { "x-forwarded-for": `192.0.2.${n}` }, { code: "no" }, from);
  for (const n of range(10)) expect(await guess(n, "127.0.0.2")).toBe(401);
  expect([await guess(10, "127.0.0.2"), await guess(10, "127.0.0.3")]).toEqual([429, 401]);
});
