import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import jsQR from "jsqr";
import { describe, expect, it } from "vitest";
import { WebSocket } from "ws";
import { DAY, HOUR } from "../../../src/kit/time.ts";
import { Paw, TOKEN } from "../../support/paw.ts";
import { noPostgres, usePostgres } from "../../support/postgres.ts";
import { everythingStored, sql } from "../../support/store.ts";
import { filesHolding, range, until } from "../../support/util.ts";
import { as, invite, listed, paired, signIn, statusWith } from "./rig.ts";

const IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148 Safari/604.1";
const PUBLIC = { server: { public_url: "https://paw.example" } };

const statuses = (answers) => answers.map(({ status }) => status).sort();

const age = (paw, table, column, ms) => sql(paw, `UPDATE ${table} SET ${column} = ${column} - ${ms}`);

/** Reads the half blocks that a terminal shows, as a camera would. */
function scan(printed) {
  const lines = printed.split("\n").filter((line) => /^[█▀▄ ]+$/.test(line));
  const rows = lines.flatMap((line) => ["█▀", "█▄"].map((lit) => [...line].map((cell) => lit.includes(cell))));
  const pixels = rows.flatMap((row) => range(4).flatMap(() => row.flatMap((light) => Array(16).fill(light * 255))));
  return jsQR(Uint8ClampedArray.from(pixels), rows[0].length * 4, rows.length * 4, { inversionAttempts: "dontInvert" });
}

it("pairs from a QR code printed while paw was stopped, and keeps neither code nor token", async () => {
  const paw = await Paw.create(PUBLIC);
  const { stdout } = await paw.cli("device", "pair", "--name", "Work\x1b[2J\nphone");
  const [address, code] = scan(stdout).data.split("#code=");
  expect(address).toBe("https://paw.example/");
  expect(stdout).toContain(`type ${code} on`);

  await paw.start();
  const { id, token, name } = await signIn(paw, { code: ` ${code.toLowerCase().replaceAll("-", " ")}\n` });
  expect(name).toMatch(/^Work[ [2J]+phone$/);
  expect(await statusWith(paw, token)).toBe(200);
  expect(await statusWith(paw, code)).toBe(401);
  expect((await paw.cli("device", "list")).stdout).toMatch(new RegExp(`${id} +just now +just now +Work`));
  const stored = everythingStored(paw);
  expect(stored).toContain(id);
  for (const secret of [token, code, code.replaceAll("-", "")]) {
    expect(stored).not.toContain(secret);
    expect(filesHolding(paw.home, secret)).toEqual([]);
  }

  expect((await paw.cli("device", "revoke", id)).stdout).toContain("is signed out");
  expect(await statusWith(paw, token)).toBe(401);
  const { entries } = await (await paw.http("/api/v1/audit")).json();
  expect(entries.filter(({ subject }) => subject.includes(id))).toMatchObject([
    { action: "revoked", actor: "cli" },
    { action: "paired", detail: "from 127.0.0.1, with a code" },
    { action: "invited", actor: "cli" },
  ]);
});

it("draws no QR code for an address that a phone cannot open, and names what is wrong with an argument", async () => {
  const paw = await Paw.create();
  const { stdout } = await paw.cli("device", "pair");
  expect(stdout).toContain("Only this machine");
  expect(stdout).not.toContain("█");
  const tooLong = await paw.cli("device", "pair", "--name", "x".repeat(61));
  expect(tooLong).toMatchObject({ code: 2, stderr: expect.stringContaining("at most 60") });
  expect((await paw.cli("device", "revoke", "nobody")).stderr).toContain("paw device list");
});

it("lets a code expire, notes a device's use, and forgets one that is not used", async () => {
  const paw = await Paw.start();
  const { code, expires_in_seconds } = await invite(paw);
  age(paw, "device_codes", "expires_at", expires_in_seconds * 1000);
  expect((await signIn(paw, { code })).status).toBe(401);

  const { token, name } = await signIn(paw, { token: TOKEN }, { "user-agent": IPHONE });
  expect(name).toBe("Safari on iPhone");
  age(paw, "devices", "used_at", 89 * DAY);
  expect(await statusWith(paw, token)).toBe(200);
  await until("the use to be noted", async () => (await listed(paw))[0].used_at > Date.now() - HOUR);
  age(paw, "devices", "used_at", 90 * DAY);
  expect(await statusWith(paw, token)).toBe(401);
});

it("takes a revoked device's streams and codes with it, and no other's", async () => {
  const paw = await Paw.start();
  const [lost, kept] = [await paired(paw, "lost"), await paired(paw, "kept")];
  const [stream, other] = await Promise.all(
    [lost, kept].map(({ token }) => paw.http("/api/v1/events", undefined, as(token))),
  );
  const { code } = await invite(paw, {}, as(lost.token));
  const revoke = () => paw.http(`/api/v1/devices/${lost.id}`, undefined, { method: "DELETE" });
  expect([(await revoke()).status, (await revoke()).status]).toEqual([200, 404]);
  expect(await stream.text()).toContain('"feature":"devices"');
  expect((await signIn(paw, { code })).status).toBe(401);

  await paw.ask("still here");
  let heard = "";
  for await (const piece of other.body.pipeThrough(new TextDecoderStream())) {
    heard += piece;
    if (heard.includes("still here")) break;
  }
  expect(heard).toContain("still here");

  const unused = await invite(paw);
  await paw.cli("device", "revoke", "--all");
  expect([await statusWith(paw, kept.token), (await signIn(paw, { code: unused.code })).status]).toEqual([401, 401]);
});

it("gives no code to a device that is revoked while its request is on the way", async () => {
  const paw = await Paw.start();
  const { id, token } = await paired(paw, "lost");
  const slow = request(`${paw.url}/api/v1/devices`, { method: "POST", agent: false, ...as(token) });
  slow.write("{");
  await paw.cli("device", "revoke", id);
  const [response] = await once(slow.end("}"), "response");
  expect(await text(response)).toContain("This device was signed out.");
});

it("replaces the token of a browser that signs in again, but never on the old token alone", async () => {
  const paw = await Paw.start();
  const first = await paired(paw, "Laptop");
  expect((await signIn(paw, {}, as(first.token).headers)).status).toBe(401);
  expect((await signIn(paw, { token: first.token })).status).toBe(401);
  const { id } = await signIn(paw, { code: (await invite(paw)).code }, as(first.token).headers);
  expect(await listed(paw)).toMatchObject([{ id, name: "Laptop" }]);
});

it("allows an address ten wrong tries a minute, across a restart, and spares the code and other addresses", async () => {
  const paw = await Paw.start(PUBLIC);
  const from = (address, body) => signIn(paw, body, { "x-forwarded-for": address });
  const { code } = await invite(paw);
  const guesses = await Promise.all(range(14).map((n) => from("203.0.113.9", { code: `GUESS${n}` })));
  expect(statuses(guesses)).toEqual([...Array(10).fill(401), ...Array(4).fill(429)]);
  await paw.kill();
  await paw.start();
  expect((await from("203.0.113.9", { code })).status).toBe(429);
  for (const _ of range(11)) expect((await from("203.0.113.10", { token: TOKEN })).status).toBe(200);
  age(paw, "sign_in_attempts", "expires_at", 60_000);
  expect((await from("203.0.113.9", { code })).status).toBe(200);
});

describe.skipIf(noPostgres)("with two daemons on one PostgreSQL", () => {
  const postgres = usePostgres();

  it("has one use of a code, one count of tries and one revocation", async () => {
    const store = { url: await postgres.database() };
    const [paw, other] = [await Paw.start({ store }), await Paw.start({ store })];
    const race = (count, body) => Promise.all(range(count).map((n) => signIn(n % 2 ? paw : other, body)));
    const answers = await race(4, { code: (await invite(paw)).code });
    expect(statuses(answers)).toEqual([200, 401, 401, 401]);
    expect(statuses(await race(10, { code: "wrong" }))).toEqual([...Array(7).fill(401), 429, 429, 429]);

    const { id, token } = answers.find(({ token }) => token);
    const socket = new WebSocket(`${other.url}/ws`, as(token));
    await once(socket, "open");
    const closed = once(socket, "close");
    await paw.http(`/api/v1/devices/${id}`, undefined, { method: "DELETE" });
    expect(await statusWith(other, token)).toBe(401);
    expect((await closed)[0]).toBe(4401);
  });
});
