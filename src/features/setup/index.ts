import { defineFeature } from "../../contracts/feature.ts";
import type { HttpRoute } from "../../contracts/http.ts";
import { SETUP_PATH } from "./types.ts";

/** The dashboard's first-run page. It shares all but its looks with `paw init`. */
export const setup = defineFeature({
  name: "setup",
  setup(host) {
    const route = (method: "GET" | "POST", path: string, name: "forms" | "check" | "pull" | "save"): HttpRoute => ({
      method,
      path: SETUP_PATH + path,
      access: "owner",
      handle: async ({ request }) => (await import("./handlers.ts")).handle(name, host, request),
    });
    return {
      inUse: async () => Object.values(host.config.agents).every(({ backend }) => backend === "echo"),
      routes: [
        route("GET", "", "forms"),
        route("POST", "", "save"),
        route("POST", "/check", "check"),
        route("POST", "/pull", "pull"),
      ],
    };
  },
});
