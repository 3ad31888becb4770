// What the `tailscale` program says about this machine. Nothing here changes it.
import * as z from "zod";
import { parseJson } from "../../kit/parse.ts";
import type { Launch } from "../../kit/program.ts";
import { findProgram } from "../../kit/sandbox/program-files.ts";
import { runToEnd } from "../../kit/sandbox/run.ts";
import { oneLine } from "../../kit/text.ts";
import { SECOND } from "../../kit/time.ts";
import type { Share } from "./settings.ts";

export class TailscaleError extends Error {
  constructor(
    readonly problem: string,
    readonly fix: string,
  ) {
    super(`${problem}. ${fix}`);
  }
}

export const quoted = (printed: string): string => `It said: ${oneLine(printed, 500) || "nothing"}`;

export function launch(...args: string[]): Launch {
  const { PATH, HOME } = process.env;
  const program = findProgram("tailscale", PATH);
  if (program) return { command: [program, ...args], cwd: "/", env: { PATH, HOME } };
  throw new TailscaleError("the tailscale program is not on paw's PATH", "Install it: https://tailscale.com/download");
}

async function ask<T>(args: string[], schema: z.ZodType<T>, signal: AbortSignal): Promise<T> {
  const limits = { timeoutMs: 15 * SECOND, maxOutput: 1024 * 1024, signal };
  const { code, how, stdout, stderr } = await runToEnd(launch(...args), limits);
  const answer = schema.safeParse(parseJson(stdout));
  if (answer.success) return answer.data;
  const problem = `tailscale ${args.join(" ")} ${code === 0 ? "printed something unexpected" : how}`;
  throw new TailscaleError(problem, `Check that tailscaled runs, in version 1.52 or later. ${quoted(stderr)}`);
}

const status = z.object({ BackendState: z.string(), Self: z.object({ DNSName: z.string() }).nullish() });

const STATES: Record<string, [problem: string, fix: string]> = {
  NeedsLogin: ["Tailscale is logged out", "Run: tailscale up"],
  Stopped: ["Tailscale is switched off", "Run: tailscale up"],
  NeedsMachineAuth: ["this machine is not approved yet", "Approve it in Tailscale's admin console."],
};

export async function publicUrl({ port }: Share, signal: AbortSignal): Promise<string> {
  const { BackendState: state, Self } = await ask(["status", "--json", "--peers=false"], status, signal);
  if (state !== "Running") {
    throw new TailscaleError(...(STATES[state] ?? ["Tailscale is not connected yet", "See: tailscale status"]));
  }
  const name = Self?.DNSName.match(/^([\w.-]+?)\.?$/)?.[1];
  if (name) return new URL(`https://${name}:${port}`).origin;
  throw new TailscaleError("this machine has no name in its tailnet", "Switch on MagicDNS in the admin console.");
}

const served = z.object({ TCP: z.record(z.string(), z.unknown()).nullish(), Web: z.unknown().optional() });
const serveStatus = served.extend({ Foreground: z.record(z.string(), served).nullish() }).nullable();

/** Throws if the port is in use. `orByPaw` excuses a running paw's own share, for a caller that is not that paw. */
export async function requireFreePort({ port, target }: Share, signal: AbortSignal, orByPaw = false): Promise<void> {
  const all = await ask(["serve", "status", "--json"], serveStatus, signal);
  const sessions = Object.values(all?.Foreground ?? {});
  const others = sessions.filter(({ Web }) => !(orByPaw && JSON.stringify(Web ?? "").includes(`"${target}"`)));
  if (![all, ...others].some((config) => config?.TCP?.[port])) return;
  throw new TailscaleError(
    `Tailscale already serves something on port ${port}, which paw leaves alone`,
    "Set another port under [tailscale], or see what it is with: tailscale serve status",
  );
}
