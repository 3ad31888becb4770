import { type Finding, fail, ok, warn } from "../../contracts/doctor.ts";
import { publicUrl, requireFreePort, TailscaleError } from "./client.ts";
import type { Share } from "./settings.ts";

export async function examine(share: Share, signal: AbortSignal): Promise<Finding> {
  try {
    const url = await publicUrl(share, signal);
    await requireFreePort(share, signal, true);
    if (share.mode === "serve") return ok("tailscale", `is logged in, and paw's address is ${url}`);
    const fix = 'Unless a webhook or the webchat needs that, set mode = "serve" under [tailscale].';
    return warn("tailscale", `the whole internet can reach ${url}`, fix);
  } catch (error) {
    if (error instanceof TailscaleError) return fail("tailscale", error.problem, error.fix);
    throw error;
  }
}
