import { expect, it } from "vitest";
import { ollamaAddress } from "../../backends/native/ollama-address.ts";
import { catalog } from "../../src/catalog.ts";
import { draftOf, formOf, formsOn } from "../../src/contracts/setup/draft.ts";
import { save } from "../../src/contracts/setup/save.ts";
import { reference } from "./rig.ts";

function siteWith({ written = {}, env = {}, vault = {} } = {}) {
  const edits = {};
  const site = {
    ...catalog,
    written,
    environment: { get: (name) => env[name] },
    stored: async (name) => vault[name],
    store: async (name, value) => void Object.assign(vault, { [name]: value }),
    edit: async (made) => made.forEach(({ path, value }) => void Object.assign(edits, { [path.join(".")]: value })),
  };
  const add = async (type, answers = {}) => save(site, { channel: await draftOf(site, "channels", { type, answers }) });
  return { site, vault, edits, add };
}

it("offers every channel that is not built in, and asks for all that it needs", async () => {
  const forms = await formsOn(siteWith().site, "channels");
  expect(forms.map(({ type }) => type).sort()).toEqual(
    catalog.adapters.flatMap(({ type, builtIn }) => (builtIn ? [] : type)).sort(),
  );
  expect(forms.flatMap(({ fields }) => fields.filter(({ required, advanced }) => required && advanced))).toEqual([]);
});

it("tells secrets, lists and switches by their schemas", async () => {
  const { add, edits, vault } = siteWith();
  await add("irc", { host: "irc.test", nick: "paw", tls: "false", join: "#a, #b key,", server_password: " hush " });
  await add("webhook", { token: "t", reply_url: "https://hooks.test/x/" });
  await add("nostr", { relays: "wss://relay.test" });
  expect(edits).toMatchObject({ "channels.irc.tls": false, "channels.irc.join": ["#a", "#b key"] });
  expect(vault).toEqual({
    IRC_SERVER_PASSWORD: "hush",
    WEBHOOK_TOKEN: "t",
    WEBHOOK_REPLY_URL: "https://hooks.test/x/",
    NOSTR_KEY: expect.stringMatching(/^[\da-f]{64}$/),
  });
});

it.each([
  ["the environment would shadow it", { env: { WEBHOOK_TOKEN: "old" } }],
  ["the vault has another's secret there", { vault: { WEBHOOK_TOKEN: "old" } }],
])("picks another name when %s", async (_why, place) => {
  const { add, edits } = siteWith(place);
  expect(await add("webhook", { token: "new" })).toEqual(["WEBHOOK_TOKEN_2"]);
  expect(edits).toEqual({ "channels.webhook.token": reference("WEBHOOK_TOKEN_2") });
});

it("renews the token of the table that has this type, under its own name", async () => {
  const written = { channels: { work: { type: "telegram", token: reference("MINE") } } };
  const { add, edits, vault } = siteWith({ written, vault: { MINE: "old" } });
  await add("telegram", { token: "new" });
  expect([vault, edits]).toEqual([{ MINE: "new" }, { "channels.work.token": reference("MINE") }]);
});

it("renews a token from the environment", async () => {
  const written = { channels: { webhook: { token: reference("MINE") } } };
  const { add, vault } = siteWith({ written, env: { MINE: "new" }, vault: { MINE: "old" } });
  await add("webhook");
  expect(vault).toEqual({ MINE: "new" });
});

it("keeps a channel that ran from its variable alone", async () => {
  const { add, edits } = siteWith({ env: { TELEGRAM_BOT_TOKEN: "t" } });
  await add("webchat");
  expect(edits).toEqual({
    "channels.telegram.token": reference("TELEGRAM_BOT_TOKEN"),
    "channels.webchat.type": "webchat",
  });
});

it("shows no secret in a form, and refuses one in an address", async () => {
  const matrix = { url: "https://me:canary-1@matrix.test", token: "canary-2" };
  const { site, add } = siteWith({ written: { channels: { matrix } }, env: { OPENAI_API_KEY: "canary-3" } });
  const forms = [await formOf(site, "channels", "matrix"), await formOf(site, "providers", "openai")];
  expect(JSON.stringify(forms)).not.toContain("canary");
  await expect(add("matrix", { url: "https://me:other@matrix.test" })).rejects.toThrow("holds a password");
});

it.each([
  ["0.0.0.0", "http://127.0.0.1:11434"],
  [":8000", "http://127.0.0.1:8000"],
  ["box", "http://box:11434"],
  ["box:1/ollama", "http://box:1/ollama"],
  ["::1", "http://[::1]:11434"],
  ["[::]:9", "http://127.0.0.1:9"],
  ["https://box", "https://box"],
])("reads OLLAMA_HOST=%s", (setting, address) => expect(ollamaAddress(setting)).toBe(address));
