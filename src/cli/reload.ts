import { homeOf } from "../../config/locate.ts";
import { RELOAD_PATH } from "../contracts/config.ts";
import type { Printed } from "../contracts/feature.ts";
import { callDaemon } from "./call-daemon.ts";

/** Only the daemon reads the config, since this shell may lack its variables. */
export async function reload(): Promise<Printed> {
  const data = (await callDaemon(homeOf(process.env), RELOAD_PATH, {})) as { warnings: string[] };
  return { data, text: ["Reloaded.", ...data.warnings.map((warning) => `warning: ${warning}`)].join("\n") };
}
