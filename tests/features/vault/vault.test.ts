import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { audit } from "../../../src/features/audit/index.ts";
import { fillSecrets, Vault } from "../../../src/features/vault/api.ts";
import { vault as feature } from "../../../src/features/vault/index.ts";
import { onBothEngines, open } from "../../store/rig.ts";
import { range, scratch } from "../../support/util.ts";

const VALUE = 'canary/"välue"&1';
const TOKEN = { name: "TOKEN", hosts: ["API.a.test", "b.test:8443"], value: `${VALUE}\n` };

async function rig(place = { home: scratch() }) {
  const [store, env, home] = [await open(place, [audit, feature]), {}, scratch()];
  const host = { home, store, environment: { get: (name) => env[name], referred: new Set() } };
  const vault = new Vault(host);
  return {
    host,
    store,
    env,
    vault,
    file: join(home, "vault.key"),
    value: async () => (await vault.reveal(["TOKEN"]))[0]?.value,
  };
}

onBothEngines((place) => {
  it("stores, replaces and removes, with a private key made on first use and no value in any table", async () => {
    const { vault, store, file, value, host } = await rig(await place());
    expect([await vault.list(), await value(), existsSync(file)]).toEqual([[], undefined, false]);
    await vault.set({ ...TOKEN, value: "canary-earlier" }, "cli");
    await vault.set(TOKEN, "cli");
    expect([await value(), statSync(file).mode & 0o777, readdirSync(host.home)]).toEqual([VALUE, 0o600, ["vault.key"]]);
    expect(await vault.list()).toEqual([
      { name: "TOKEN", hosts: ["api.a.test", "b.test:8443"], updated_at: expect.any(Number) },
    ]);
    const tables = [await store.all("SELECT * FROM secrets"), await store.all("SELECT * FROM audit")];
    expect(JSON.stringify(tables)).not.toContain("canary");
    expect([await vault.remove("TOKEN", "cli"), await vault.remove("TOKEN", "cli")]).toEqual([true, false]);
    const actions = (await store.all("SELECT action FROM audit ORDER BY action")).map(({ action }) => action);
    expect(actions).toEqual(["removed", "replaced", "stored"]);
  });
});

it("destroys nothing when the key is wrong, missing or open to others", async () => {
  const { vault, env, file, value } = await rig();
  await vault.set(TOKEN, "cli");
  const key = readFileSync(file, "utf8").trim();
  const refuses = async (why) => {
    await expect(value()).rejects.toThrow(why);
    await expect(vault.set({ ...TOKEN, value: "another-value" }, "cli")).rejects.toThrow(why);
  };
  chmodSync(file, 0o644);
  await refuses("chmod 600");
  rmSync(file);
  await refuses("key is missing");
  expect(existsSync(file)).toBe(false);
  env.PAW_VAULT_KEY = "short";
  await refuses("shorter than 32");
  env.PAW_VAULT_KEY = "w".repeat(44);
  await refuses("PAW_VAULT_KEY does not open the vault");
  env.PAW_VAULT_KEY = key;
  expect(await value()).toBe(VALUE);
});

it.each([
  "UPDATE secrets SET hosts = 'other.test' WHERE name = 'TOKEN'",
  "UPDATE secrets SET sealed = (SELECT sealed FROM secrets WHERE name = 'OTHER')",
  "UPDATE secrets SET sealed = '' WHERE name = 'TOKEN'",
])("notices a row that was tampered with: %s", async (sql) => {
  const { vault, store, value } = await rig();
  for (const name of ["TOKEN", "OTHER"]) await vault.set({ ...TOKEN, name }, "cli");
  await store.write((tx) => tx.run(sql));
  await expect(value()).rejects.toThrow("TOKEN was altered");
  expect(await vault.reveal(["OTHER"])).toHaveLength(1);
});

it("refuses bad names, hosts and values without quoting them", async () => {
  const { vault } = await rig();
  const faults = [
    { name: "canary-1" },
    { hosts: ["https://canary.test"] },
    { hosts: ["*.canary.test"] },
    { hosts: range(21).map((n) => `canary${n}.test`) },
    { value: " " },
  ];
  for (const fault of [...faults, { value: "canary\u200b1" }, { value: "canary".repeat(3000) }]) {
    await expect(vault.set({ ...TOKEN, ...fault }, "cli")).rejects.toThrow(/^(?!.*canary)(A |The value)/);
  }
  expect(await vault.list()).toEqual([]);
});

it("takes no new secret once it is full, but still replaces one", async () => {
  const { vault, store } = await rig();
  await vault.set(TOKEN, "cli");
  await store.write(async (tx) => {
    for (const n of range(499)) await tx.run("INSERT INTO secrets VALUES (?, '', '', 0)", `FILLER_${n}`);
  });
  await expect(vault.set({ ...TOKEN, name: "MORE" }, "cli")).rejects.toThrow("full, at 500");
  await expect(vault.set(TOKEN, "cli")).resolves.toMatchObject({ name: "TOKEN" });
});

it("fills a secret in as each place needs it, and leaves other braces", async () => {
  const { vault, host } = await rig();
  await vault.set(TOKEN, "cli");
  await vault.set({ name: "BASE", hosts: ["b.test"], value: "https://b.test:8443/v1/" }, "cli");
  const fill = (type, body) =>
    fillSecrets(host, { url: "{BASE}/x?k={TOKEN}", headers: { "content-type": type, key: "a {TOKEN}" }, body });
  const filled = await fill("application/json", '{"k":"{TOKEN}","p":"{page_id}"}');
  expect(filled.url).toBe(`https://b.test:8443/v1/x?k=${encodeURIComponent(VALUE)}`);
  expect([filled.headers.key, filled.names]).toEqual([`a ${VALUE}`, ["BASE", "TOKEN"]]);
  expect(JSON.parse(filled.body)).toEqual({ k: VALUE, p: "{page_id}" });
  expect(new URLSearchParams((await fill("application/x-www-form-urlencoded", "k={TOKEN}")).body).get("k")).toBe(VALUE);
});

it("fills in for no other host, and never what the config refers to", async () => {
  const { vault, host } = await rig();
  await vault.set(TOKEN, "cli");
  await vault.set({ name: "BASE", hosts: ["api.a.test"], value: "https://api.a.test" }, "cli");
  await vault.set({ ...TOKEN, name: "BARE", hosts: [] }, "cli");
  const fill = (url, key = "{TOKEN}") => fillSecrets(host, { url, headers: { key } });
  const others = ["https://b.test", "https://x.api.a.test", "https://api.a.test@c.test", "https://{TOKEN}.c.test"];
  for (const url of [...others, "{BASE}.c.test/", "{BASE}@c.test/", "{TOKEN}"]) {
    await expect(fill(url), url).rejects.toThrow(/^\{\w+\} may only be sent to api/);
  }
  await expect(fill("{BASE}", "{BARE}")).rejects.toThrow("no hosts");
  await fill("https://API.a.test.:444/");
  host.environment.referred.add("TOKEN");
  await expect(fill("{BASE}")).rejects.toThrow("belongs to paw's config");
});
