import { defineAdapter } from "../../src/contracts/adapter.ts";
import { httpUrl, secret } from "../../src/contracts/settings.ts";

export const matrix = defineAdapter({
  type: "matrix",
  guide: {
    title: "Matrix",
    help: "Register an account for paw, and log in for a token that no chat app uses: docs/channels/matrix.md shows how.",
    questions: {
      url: { label: "Homeserver", example: "https://matrix.example.org" },
      token: { label: "Access token" },
    },
  },
  settings: { url: httpUrl, token: secret },
  probe: async ({ url, token }, context) => (await import("./probe.ts")).probe(url, token, context),
  load: async ({ url, token }, context) => (await import("./adapter.ts")).createAdapter(url, token, context),
});
