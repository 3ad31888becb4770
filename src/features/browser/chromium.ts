// Starts Chromium, and drives it over a pipe, which no other program can connect to.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import type { ConnectOverCDPTransport, Browser as Driver } from "playwright-core";
import { errorMessage } from "../../kit/errors.ts";
import { boundedLines } from "../../kit/lines.ts";
import { findPeer, installHint } from "../../kit/peer.ts";
import { Program } from "../../kit/program.ts";
import { findProgram } from "../../kit/sandbox/program-files.ts";
import { oneLine } from "../../kit/text.ts";
import { SECOND, withDeadline } from "../../kit/time.ts";
import { PACKAGE } from "./settings.ts";

export interface Chromium {
  driver: Driver;
  /** It runs in its own sandbox. */
  confined: boolean;
  stop(): Promise<void>;
}

export const UNCONFINED =
  "Chromium runs without its own sandbox. Run paw as a user other than root, on a system that allows user namespaces.";

const USUAL_NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const START_MS = 45 * SECOND;
const MAX_MESSAGE_BYTES = 32 * 1024 * 1024;
/** Chromium speaks on descriptors 3 and 4. */
const ON_PIPES = ["/bin/sh", "-c", 'exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null'];

const FLAGS = [
  "--headless",
  "--remote-debugging-pipe",
  "--no-startup-window",
  // Pages get the guard's proxy. Chromium's own services get this one, whose name never resolves.
  "--proxy-server=socks5://nowhere.invalid:1",
  "--proxy-bypass-list=<-loopback>",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  // No proxy carries UDP. Chrome reads one spelling of the WebRTC flag, and the headless shell the other.
  "--disable-quic",
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--disable-features=AutofillServerCommunication,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,MediaRouter,OptimizationHints,PaintHolding,Translate,WebRtcHideLocalIpsWithMdns",
  "--disable-background-networking",
  "--disable-breakpad",
  "--disable-component-extensions-with-background-pages",
  "--disable-component-update",
  "--disable-extensions",
  "--disable-field-trial-config",
  "--disable-sync",
  "--no-first-run",
  "--password-store=basic",
  "--use-mock-keychain",
  // Playwright relies on these.
  "--allow-pre-commit-input",
  "--disable-back-forward-cache",
  "--disable-backgrounding-occluded-windows",
  "--disable-renderer-backgrounding",
  "--disable-dev-shm-usage",
  "--hide-scrollbars",
  "--mute-audio",
  "--js-flags=--max-old-space-size=512",
];

export async function startChromium(program: string | undefined, home: string): Promise<Chromium> {
  const library = findPeer(PACKAGE, home);
  if (!library) throw new Error(`${PACKAGE} is not installed. ${installHint(PACKAGE, home)}`);
  const file = (program ? [program] : USUAL_NAMES).map((name) => findProgram(name, process.env.PATH)).find(Boolean);
  if (!file) {
    throw new Error(
      `${program ?? "Chromium"} was not found. Install it, or give its full path as program under [browser].`,
    );
  }
  if (process.getuid?.() === 0) return start(library, file, false);
  return start(library, file, true).catch((error) => {
    if (error instanceof NoSandboxError) return start(library, file, false);
    throw error;
  });
}

class NoSandboxError extends Error {}

async function start(library: string, file: string, confined: boolean): Promise<Chromium> {
  const playwright: { default: typeof import("playwright-core") } = await import(library);
  const folder = await mkdtemp(join(tmpdir(), "paw-browser-"));
  // Chromium hands a link such as mailto: to these programs. Here they do nothing.
  for (const name of ["xdg-open", "xdg-email"]) await writeFile(join(folder, name), "#!/bin/sh\n", { mode: 0o700 });
  const program = new Program({
    command: [...ON_PIPES, file, ...FLAGS, `--user-data-dir=${folder}/data`, ...(confined ? [] : ["--no-sandbox"])],
    cwd: folder,
    env: { PATH: [folder, "/usr/local/bin", "/usr/bin", "/bin"].join(delimiter), HOME: folder, TMPDIR: folder },
    // A dying Chromium still writes.
    cleanUp: ["/bin/sh", "-c", 'sleep 1; rm -rf "$0"', folder],
  });
  let lacksSandbox = false;
  program.child.stderr.on("data", (text: string) => {
    lacksSandbox ||= /No usable sandbox|SUID sandbox|Failed to move to new namespace/.test(text);
  });
  const stop = async (): Promise<void> => {
    await program.stop();
    await rm(folder, { recursive: true, force: true }).catch(() => {});
  };
  try {
    const connect = (): Promise<Driver> =>
      playwright.default.chromium.connectOverCDP(transportOf(program), { artifactsDir: folder, timeout: 0 });
    return { driver: await withDeadline(START_MS, undefined, connect), confined, stop };
  } catch (error) {
    await stop();
    const why = oneLine((await program.ended).stderr || errorMessage(error), 300);
    throw new (lacksSandbox ? NoSandboxError : Error)(`${file} did not start (${why}). Check program under [browser].`);
  }
}

function transportOf(program: Program): ConnectOverCDPTransport {
  const { stdin, stdout } = program.child;
  const transport: ConnectOverCDPTransport = {
    send: (message) => void stdin.write(`${JSON.stringify(message)}\0`),
    close: () => void program.stop(),
  };
  const listen = async (): Promise<void> => {
    // A page decides how long a message is. One that is dropped costs its call a timeout, and not paw its memory.
    for await (const message of boundedLines(stdout, MAX_MESSAGE_BYTES, 0)) {
      // Playwright expects the promises of one message to settle before the next.
      await new Promise(setImmediate);
      if (message) transport.onmessage?.(JSON.parse(message));
    }
  };
  const closed = (): void => transport.onclose?.();
  // After a crash its helpers keep the pipe open for a while.
  const exited = new Promise((done) => program.child.once("exit", done));
  Promise.race([listen(), exited]).then(closed, closed);
  return transport;
}
