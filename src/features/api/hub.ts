import type { Host } from "../../contracts/host.ts";
import type { Sender } from "../../contracts/message.ts";
import { API_OWNER } from "../access/api.ts";
import type { Activity } from "./activity.ts";

export const OWNER: Sender = { id: API_OWNER.id, name: "Owner", isBot: false };

/** What open sockets and streams hold on to. It outlives a reload, which replaces `host`. */
export interface Hub {
  host: Host;
  readonly activity: Activity;
}
