import * as z from "zod";
import { HttpError } from "../../contracts/errors.ts";
import { type HttpRoute, readQuery } from "../../contracts/http.ts";
import { chatName } from "../../contracts/mailbox.ts";
import { API_OWNER } from "../access/api.ts";
import { OWNER } from "../api/api.ts";
import type { VoiceHost } from "./settings.ts";
import { identify } from "./sound.ts";

const PATH = "/api/v1/voice";

const Query = z.object({ chat: chatName, key: chatName.optional() });

/** Takes a recording as its body, and posts it as the owner's voice note. From there on it is like any channel's. */
export const microphoneRoute = (host: VoiceHost): HttpRoute => ({
  method: "POST",
  path: PATH,
  access: "owner",
  async handle({ request }) {
    const query = readQuery(request, Query);
    const sound = identify(new Uint8Array(await request.arrayBuffer()));
    if (!sound) throw new HttpError(400, "The body is not a recording. Send Ogg, WebM, MP3, M4A, WAV or FLAC.");
    const { bytes, format } = sound;
    const ref = await host.store.write((tx) => host.files.save(tx, bytes));
    const file = { ref, name: `voice.${format.extension}`, mime: format.mime, size: bytes.length };
    const mailbox = host.mailbox(API_OWNER.channel);
    const id = await mailbox.submit({ ...query, text: "" }, OWNER, [{ ...file, voice: true, stored: true }]);
    return Response.json({ id }, { status: 202 });
  },
});
