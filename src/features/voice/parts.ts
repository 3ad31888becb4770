import type { FeatureParts } from "../../contracts/feature.ts";
import { Engines } from "./engines.ts";
import { hearing } from "./hearing.ts";
import { microphoneRoute } from "./microphone.ts";
import type { VoiceHost } from "./settings.ts";
import { speaking } from "./speaking.ts";

export function parts(host: VoiceHost): FeatureParts {
  const { transcribe, speak } = host.config.voice;
  const engines = new Engines(host);
  return {
    // The dashboard shows its microphone by this.
    inUse: async () => transcribe !== undefined,
    ...(transcribe && { read: hearing(host, engines.transcriber(transcribe)), routes: [microphoneRoute(host)] }),
    ...(speak && speaking(host, engines.speaker(speak))),
  };
}
