import { defineFeature } from "../../contracts/feature.ts";
import type { HttpRoute } from "../../contracts/http.ts";
import { check, settings } from "./settings.ts";
import { MAIL_PATH } from "./types.ts";

/** The owner's mailboxes, for agents and on the dashboard. */
export const mail = defineFeature({
  name: "mail",
  settings,
  check,
  toolNames: ["mail_list", "mail_search", "mail_read", "mail_draft", "mail_send", "mail_move", "mail_delete"],
  doctor: async (context) =>
    Object.keys(context.config.mail).length > 0 ? (await import("./doctor.ts")).examine(context) : [],
  async setup(host) {
    const isOn = Object.keys(host.config.mail).length > 0;
    const route = (path: string, handler: "folder" | "message"): HttpRoute => ({
      method: "GET",
      path: MAIL_PATH + path,
      access: "owner",
      handle: async (call) => (await import("./routes.ts"))[handler](host, call),
    });
    return {
      ...(isOn && (await import("./tools.ts")).toolsFor(host)),
      inUse: async () => isOn,
      routes: [
        {
          method: "GET",
          path: MAIL_PATH,
          access: "owner",
          handle: () => Response.json({ accounts: Object.keys(host.config.mail) }),
        },
        route("/:account", "folder"),
        route("/:account/message", "message"),
      ],
    };
  },
});
