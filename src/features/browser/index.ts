import { defineFeature } from "../../contracts/feature.ts";
import { sameSettings } from "../../kit/secret.ts";
import type { Browser } from "./browser.ts";
import { PROFILES_FOLDER, type Rules, rulesOf, settings } from "./settings.ts";

/** Lets agents open, read and use pages in Chromium, behind the network guard. */
export const browser = defineFeature({
  name: "browser",
  settings,
  toolNames: ["browser_open", "browser_read", "browser_click", "browser_type", "browser_screenshot"],
  localFiles: [PROFILES_FOLDER],
  async doctor({ config, home }) {
    const rules = rulesOf(config);
    return rules ? (await import("./doctor.ts")).examine(rules, home) : [];
  },
  async setup(host) {
    const rules = rulesOf(host.config);
    // Tabs outlive a reload that leaves the rules alone. After any other, even a turn that is under way gets the new.
    const held = host.lasting<{ rules?: Rules; browser?: Promise<Browser> }>(() => ({ rules }));
    const current = (): Promise<Browser> => {
      const { rules } = held;
      if (!rules) throw new Error("The browser has been switched off.");
      held.browser ??= import("./browser.ts").then(({ Browser }) => new Browser(rules, host));
      return held.browser;
    };
    const replace = async (next: Rules | undefined): Promise<void> => {
      const old = held.browser;
      held.rules = next;
      held.browser = undefined;
      await (await old)?.close();
    };
    return {
      tools: rules && (await import("./tools.ts")).browserTools(host, current),
      service: async () => (sameSettings(rules, held.rules) ? undefined : replace(rules)),
      close: async () => (host.stopping.aborted ? replace(undefined) : undefined),
    };
  },
});
