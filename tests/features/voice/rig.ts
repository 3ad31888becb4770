import { onTestFinished } from "vitest";
import { startTelegram } from "../../adapters/telegram/rig.ts";
import { Model } from "../../support/model.ts";
import { Paw } from "../../support/paw.ts";
import { until } from "../../support/util.ts";
import { NOTE, SoundServer } from "./double.ts";

export const [OWNER, MEMBER, GUEST] = [1001, 1002, 1003];
export const HOSTED = { transcribe: "sound/whisper-1", speak: "sound/tts-1" };

export async function createVoice(voice, extra = {}) {
  const [telegram, model, sound] = [await startTelegram(), await Model.start(), await SoundServer.listen()];
  onTestFinished(sound.close);
  const config = {
    ...model.config,
    providers: { ...model.config.providers, ...sound.providers },
    owners: [`telegram:${OWNER}`],
    channels: { telegram: { ...telegram.config, access: "open", allow: [MEMBER], pace: false } },
    voice,
    ...extra,
  };
  const paw = await Paw.create(config);
  /** The fields of a message that holds this recording. */
  const recording = (bytes = NOTE, kind = "voice", fields = { mime_type: "audio/ogg" }) => {
    const file_id = `file${telegram.files.size}.oga`;
    telegram.files.set(file_id, bytes);
    return { [kind]: { file_id, ...fields } };
  };
  const files = (chat) => telegram.in(chat).filter(({ file }) => file);
  return {
    ...{ telegram, model, sound, paw, config, recording, files },
    speakTo: (user, fields = {}) => telegram.say(user, undefined, { ...recording(), ...fields }),
    /** Resolves to the chat's file of this number. */
    hears: (chat, number = 1) => until("a spoken reply", () => files(chat)[number - 1]),
  };
}

export async function startVoice(voice, extra = {}, env = {}) {
  const rig = await createVoice(voice, extra);
  await rig.paw.start(env);
  return rig;
}
