import { defineFeature } from "../../contracts/feature.ts";
import { Counts } from "./counts.ts";
import { countCall, countEvent } from "./observe.ts";

/** `GET /metrics`, for Prometheus. Until it is asked, all that runs is a few additions. */
export const metrics = defineFeature({
  name: "metrics",
  setup(host) {
    const counts = host.lasting(() => new Counts());
    host.onEvent((event) => countEvent(counts, event, host));
    return {
      meter: async (call, _turn, tx) => tx.afterCommit(() => countCall(counts, call)),
      routes: [
        {
          method: "GET",
          path: "/metrics",
          access: "owner",
          handle: async () => (await import("./scrape.ts")).scrape(host, counts),
        },
      ],
    };
  },
});
