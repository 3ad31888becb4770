import { type Configured, localUrl } from "../../contracts/config.ts";
import type { CheckContext } from "../../contracts/feature.ts";
import { integer, oneOf, table } from "../../contracts/settings.ts";

export const settings = {
  root: {
    tailscale: table({
      mode: oneOf(["off", "serve", "funnel"]).default("off"),
      port: integer(1, 65_535).default(443),
    }),
  },
};

type Config = Configured<typeof settings>;

/** What paw asks of Tailscale. */
export interface Share {
  mode: "serve" | "funnel";
  port: number;
  target: string;
}

export const shareOf = ({ tailscale: { mode, port }, server }: Config): Share | undefined =>
  mode === "off" ? undefined : { mode, port, target: localUrl(server) };

const FUNNEL_PORTS = [443, 8443, 10_000];
const MIN_PUBLIC_TOKEN_LENGTH = 20;

export function check(config: Config, { report }: CheckContext): void {
  const share = shareOf(config);
  if (!share) return;
  if (!["127.0.0.1", "localhost"].includes(new URL(share.target).hostname)) {
    report(["server", "host"], 'is not where Tailscale forwards to. Use "127.0.0.1" or "0.0.0.0"');
  }
  if (share.mode !== "funnel") return;
  if (!FUNNEL_PORTS.includes(share.port)) {
    report(["tailscale", "port"], `is not open to a funnel. Choose from: ${FUNNEL_PORTS.join(", ")}`);
  }
  const { token } = config.server;
  if (token && token.reveal().length < MIN_PUBLIC_TOKEN_LENGTH) {
    const fix = `Use ${MIN_PUBLIC_TOKEN_LENGTH} characters or more, or remove it and paw makes one`;
    report(["server", "token"], `is too short for a funnel, which anyone can reach. ${fix}`);
  }
}
