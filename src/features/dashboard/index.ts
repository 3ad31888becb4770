import { defineFeature } from "../../contracts/feature.ts";
import { Assets } from "./assets.ts";
import { routes } from "./routes.ts";
import { FEATURE } from "./types.ts";

const PRIVATE = {
  "cache-control": "no-cache",
  "content-security-policy": [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    // A recording is fetched with the owner's token, which an <audio> element cannot send.
    "media-src blob:",
    "connect-src 'self'",
    "manifest-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join("; "),
  "cross-origin-resource-policy": "same-origin",
  "permissions-policy": "microphone=(self), camera=(), geolocation=()",
  "referrer-policy": "same-origin",
  "service-worker-allowed": "/",
};

const EMBEDDABLE = {
  "cache-control": "public, max-age=300",
  "access-control-allow-origin": "*",
  "cross-origin-resource-policy": "cross-origin",
};

/** Serves the built browser code, which holds no data, and the routes of the pages that no other feature owns. */
export const dashboard = defineFeature({
  name: FEATURE,
  setup(host) {
    const assets = new Assets();
    return {
      routes: [
        {
          method: "GET",
          path: "/",
          access: "same-origin",
          handle: ({ request }) => assets.respond(request, "index.html", PRIVATE),
        },
        {
          method: "GET",
          path: "/assets/:file",
          access: "same-origin",
          handle: ({ request, params }) => assets.respond(request, params.file ?? "", PRIVATE),
        },
        {
          method: "GET",
          path: "/widget.js",
          access: "public",
          handle: ({ request }) => assets.respond(request, "widget.js", EMBEDDABLE),
        },
        ...routes(host),
      ],
    };
  },
});
