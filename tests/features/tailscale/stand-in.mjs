// Plays the `tailscale` program from $HOME/tailscale.json. It refuses, and notes, any call but the three that paw needs.
// Like the real one's, a foreground share lasts as long as its process.
import { appendFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const home = process.env.HOME;
const call = process.argv.slice(2).join(" ");
const machine = () => JSON.parse(readFileSync(join(home, "tailscale.json"), "utf8"));
const note = (line) => appendFileSync(join(home, "tailscale.log"), `${line}\n`);

function fail(message) {
  console.error(message);
  process.exit(1);
}

const config = (port, target) => ({
  TCP: { [port]: { HTTPS: true } },
  Web: { [`${machine().name}:${port}`]: { Handlers: { "/": { Proxy: target } } } },
});

function serveConfig() {
  const sessions = readdirSync(home)
    .flatMap((file) => file.match(/^session-(\d+)$/)?.[1] ?? [])
    .filter((pid) => existsSync(`/proc/${pid}/cwd`))
    .map((pid) => [pid, JSON.parse(readFileSync(join(home, `session-${pid}`), "utf8"))]);
  const { usersPort } = machine();
  return {
    ...(usersPort && config(usersPort, "http://127.0.0.1:3000")),
    ...(sessions.length > 0 && { Foreground: Object.fromEntries(sessions) }),
  };
}

const share = call.match(/^(serve|funnel) --https=(\d+) (http:\/\/127\.0\.0\.1:\d+)$/);
if (Object.keys(process.env).some((name) => name.startsWith("PAW_"))) note("refused: paw's environment");
if (machine().state === "no daemon") fail("failed to connect to local tailscaled; it doesn't appear to be running");

if (call === "status --json --peers=false") {
  const { state, name } = machine();
  console.log(JSON.stringify({ BackendState: state, Self: { DNSName: state === "Running" ? `${name}.` : "" } }));
} else if (call === "serve status --json") {
  console.log(JSON.stringify(serveConfig()));
} else if (share) {
  const [, mode, port, target] = share;
  if (machine().denied) fail("Access denied: serve config denied\n\nUse 'sudo tailscale set --operator=$USER' once.");
  if (machine().disabled) console.log("\nServe is not enabled on your tailnet.\n\n  https://login.example/f/serve\n");
  while (machine().disabled) await sleep(50);
  const all = serveConfig();
  if ([all, ...Object.values(all.Foreground ?? {})].some(({ TCP }) => TCP?.[port])) {
    note(`refused: ${call}`);
    fail("foreground already exists under this port");
  }
  writeFileSync(join(home, `session-${process.pid}`), JSON.stringify(config(port, target)));
  note(`${process.pid} ${call}`);
  const address = `https://${machine().name}${port === "443" ? "" : `:${port}`}/`;
  const where = mode === "funnel" ? "on the internet" : "within your tailnet";
  console.log(`Available ${where}:\n\n${address}\n|-- proxy ${target}\n\nPress Ctrl+C to exit.`);
  await sleep(600_000);
} else {
  note(`refused: ${call}`);
  fail(`unexpected arguments: ${call}`);
}
