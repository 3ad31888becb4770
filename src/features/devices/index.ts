import { localUrl } from "../../contracts/config.ts";
import { type CliCommand, defineFeature } from "../../contracts/feature.ts";
import type { HttpRoute } from "../../contracts/http.ts";
import { dashboardHint, invite } from "./codes.ts";
import { authenticate, pruneDevices } from "./devices.ts";
import { DEVICES_PATH } from "./types.ts";

const migrations = [
  `CREATE TABLE devices (
    id TEXT PRIMARY KEY, fingerprint TEXT NOT NULL UNIQUE, name TEXT NOT NULL,
    paired_at BIGINT NOT NULL, used_at BIGINT NOT NULL
  );
  CREATE TABLE device_codes (
    fingerprint TEXT PRIMARY KEY, id TEXT NOT NULL, name TEXT NOT NULL, made_by TEXT, expires_at BIGINT NOT NULL
  );
  CREATE TABLE sign_in_attempts (address TEXT PRIMARY KEY, tries INTEGER NOT NULL, expires_at BIGINT NOT NULL)`,
];

const command =
  (name: keyof typeof import("./cli.ts")): CliCommand["run"] =>
  async (context) =>
    (await import("./cli.ts"))[name](context);

/** Signs browsers and phones in. Each trades a single-use code, or the server token, for a token of its own. */
export const devices = defineFeature({
  name: "devices",
  migrations,
  cli: [
    { usage: "dashboard", description: "Print a link that opens the dashboard, signed in", run: command("dashboard") },
    {
      usage: "device pair",
      description: "Show a QR code and a code that sign in one phone or browser",
      flags: { "--name <name>": "what to call it (default: its browser and system)" },
      run: command("pair"),
    },
    { usage: "device list", description: "Show what is signed in", storeOnly: true, run: command("list") },
    {
      usage: "device revoke [id]",
      description: "Sign out a device",
      flags: { "--all": "every one, and every unused code" },
      storeOnly: true,
      run: command("revoke"),
    },
  ],
  setup(host) {
    const { store, config } = host;
    const handler =
      (name: keyof typeof import("./routes.ts")): HttpRoute["handle"] =>
      async (call) =>
        (await import("./routes.ts"))[name](host, call);
    return {
      async hints() {
        const address = config.server.public_url ?? localUrl(config.server);
        return [dashboardHint(await store.write((tx) => invite(tx, address)))];
      },
      authenticate: (token) => authenticate(store, token),
      prune: pruneDevices,
      routes: [
        { method: "POST", path: "/api/v1/sign-in", access: "same-origin", handle: handler("signIn") },
        { method: "POST", path: "/api/v1/sign-out", access: "owner", handle: handler("signOut") },
        { method: "GET", path: DEVICES_PATH, access: "owner", handle: handler("list") },
        { method: "POST", path: DEVICES_PATH, access: "owner", handle: handler("pair") },
        { method: "DELETE", path: `${DEVICES_PATH}/:id`, access: "owner", handle: handler("revoke") },
      ],
    };
  },
});
