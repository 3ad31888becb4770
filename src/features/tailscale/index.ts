import { defineFeature } from "../../contracts/feature.ts";
import { sameSettings } from "../../kit/secret.ts";
import { deferred, SECOND, untilAborted, withDeadline } from "../../kit/time.ts";
import { check, settings, shareOf } from "./settings.ts";
import type { Tunnel } from "./tunnel.ts";

/** Gives paw an HTTPS address through `tailscale serve` or `tailscale funnel`. It signs nobody in. */
export const tailscale = defineFeature({
  name: "tailscale",
  settings,
  check,
  async doctor({ config, signal }) {
    const share = shareOf(config);
    return share ? [await (await import("./doctor.ts")).examine(share, signal)] : [];
  },
  setup(host) {
    const share = shareOf(host.config);
    // A reload that leaves the share as it was must not cut anyone's connection.
    const held = host.lasting<{ tunnel?: Tunnel }>(() => ({}));
    const firstNews = deferred<string>();
    return {
      publicUrl: () => held.tunnel?.url,
      hints: async () =>
        share ? withDeadline(5 * SECOND, undefined, async () => [await firstNews.promise]).catch(() => []) : [],
      async service(signal) {
        if (sameSettings(share, held.tunnel?.share)) held.tunnel?.wake();
        else {
          await held.tunnel?.stop();
          held.tunnel = share && new (await import("./tunnel.ts")).Tunnel(share, host);
        }
        void held.tunnel?.firstNews.then(firstNews.resolve);
        await untilAborted(signal);
        if (host.stopping.aborted) await held.tunnel?.stop();
      },
    };
  },
});
