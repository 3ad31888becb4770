import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";

export { sleep };
export const never = new Promise<never>(() => {});
export const range = (n) => Array.from({ length: n }, (_, i) => i);
export const count = (text, part) => text.split(part).length - 1;

/** Resolves to the first truthy value of `probe`, or throws naming what never happened. */
export async function until(what, probe, ms = 20_000) {
  for (const end = Date.now() + ms; Date.now() < end; await sleep(10)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`waited ${ms / 1000} s for ${what}`);
}

/** A folder that is removed when the test ends. */
export function scratch(onEnd = onTestFinished) {
  const folder = mkdtempSync(join(tmpdir(), "paw-test-"));
  onEnd(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

export const filesHolding = (folder, text) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(text))
    .map(({ name }) => name);

/** An HTTP server on loopback that closes when the test ends. `handle` gets the request, the response and the body. */
export async function serve(handle) {
  const listening = await listen(handle);
  onTestFinished(listening.close);
  return listening;
}

export async function listen(handle) {
  const server = createServer(async (request, response) => {
    const body = await request.toArray().then(Buffer.concat, () => undefined);
    if (body) await handle(request, response, body);
  });
  server.keepAliveTimeout = 600_000;
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const close = () => new Promise<void>((done) => server.close(() => done()).closeAllConnections());
  return { server, port, url: `http://127.0.0.1:${port}`, close };
}

export const json = (response, status, value, headers = {}) =>
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(value));

const PORTS_EACH = 5000;
let portsTaken = process.pid * 101;

/** A loopback port that nothing listens on. It is below those that the kernel hands out, in this worker's own range. */
export async function freePort() {
  const first = 11_000 + (Number(process.env.VITEST_POOL_ID ?? 0) % 4) * PORTS_EACH;
  for (;;) {
    const port = first + (portsTaken++ % PORTS_EACH);
    const server = createServer().listen(port, "127.0.0.1");
    if (!(await once(server, "listening").catch(() => false))) continue;
    await once(server.close(), "close");
    return port;
  }
}
