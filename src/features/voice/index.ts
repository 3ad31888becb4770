import { defineFeature } from "../../contracts/feature.ts";
import { erasePerson, migrations } from "./records.ts";
import { check, settings } from "./settings.ts";

/** Transcribes the recordings that come with a message, and speaks replies. */
export const voice = defineFeature({
  name: "voice",
  settings,
  check,
  migrations,
  erasePerson,
  doctor: async (context) => (await import("./doctor.ts")).examine(context),
  async setup(host) {
    const { transcribe, speak } = host.config.voice;
    if (!transcribe && !speak) return { inUse: async () => false };
    return (await import("./parts.ts")).parts(host);
  },
});
