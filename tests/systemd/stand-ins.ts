// systemctl and loginctl for a scratch home. They refuse what the real ones would, and any call that they do not know.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const SCRIPT = String.raw`
const { existsSync, readFileSync, writeFileSync } = require("node:fs");
const { basename, join } = require("node:path");
const file = join(__dirname, "state.json");
const state = JSON.parse(readFileSync(file, "utf8"));
const call = [basename(process.argv[1]), ...process.argv.slice(2)].join(" ");
const end = (code, text) => {
  writeFileSync(file, JSON.stringify(state));
  if (text) (code ? console.error : console.log)(text);
  process.exit(code);
};
state.calls.push(call);
if (/^loginctl show-user \S+ --property=Linger$/.test(call)) end(0, "Linger=" + (state.linger ? "yes" : "no"));
if (/^loginctl --no-ask-password enable-linger \S+$/.test(call)) {
  if (state.denyLinger) end(1, "Could not enable linger: Access denied");
  state.linger = true;
  end(0);
}
const [, user, verb] = call.match(/^systemctl (--user )?(.*)$/) ?? [];
if (state.unreachable) end(1, state.unreachable);
const unit = join(process.env.SYSTEMD_UNIT_PATH ?? (user ? process.env.HOME + "/.config/systemd/user" : __dirname), "paw.service");
const text = existsSync(unit) ? readFileSync(unit, "utf8") : null;
if (verb === "show --property=ActiveState,UnitFileState paw.service")
  end(0, "ActiveState=" + state.activity + "\nUnitFileState=" + (state.enabled ? "enabled" : text ? "disabled" : ""));
if (verb === "daemon-reload") state.loaded = text;
else if (!text) end(1, "Unit paw.service not found.");
else if (verb === "enable paw.service") state.enabled = true;
else if (verb === "disable --now paw.service") Object.assign(state, { enabled: false, activity: "inactive" });
else if (verb !== "restart paw.service") end(1, "Unknown call: " + call);
else if (state.loaded !== text) end(1, "The unit file changed on disk.");
else if (state.crashes) end(1, "Job for paw.service failed.");
else state.activity = "active";
end(0);`;

/** Puts them first on this `Paw`'s PATH. */
export function standIns(paw, initial = {}) {
  const bin = join(paw.folder, "bin");
  const file = join(bin, "state.json");
  mkdirSync(bin);
  for (const name of ["systemctl", "loginctl"])
    writeFileSync(join(bin, name), `#!/usr/bin/env node${SCRIPT}`, { mode: 0o755 });
  writeFileSync(file, JSON.stringify({ calls: [], activity: "inactive", enabled: false, linger: false, ...initial }));
  paw.env.PATH = `${bin}:${paw.env.PATH}`;
  const state = () => JSON.parse(readFileSync(file, "utf8"));
  return {
    state,
    set: (changes) => writeFileSync(file, JSON.stringify({ ...state(), ...changes })),
    userUnit: join(paw.folder, ".config/systemd/user/paw.service"),
  };
}
