import * as z from "zod";
import type { AdapterContext } from "../../src/contracts/adapter.ts";
import { SendError } from "../../src/contracts/errors.ts";
import { uploadAhead } from "../../src/contracts/json-api.ts";
import type { Address, Attachment } from "../../src/contracts/message.ts";
import type { Client } from "./client.ts";
import { File } from "./payloads.ts";

const Slot = z.object({ upload_url: z.string(), file_id: z.string() });
const Described = z.object({ file: File });

const addressOf = (file: File): string | undefined => file.url_private_download ?? file.url_private;

/** A file from another organisation comes with its id alone. */
export const toAttachment = (file: File): Attachment => ({
  ref: addressOf(file) ?? file.id,
  name: file.name ?? "file",
  mime: file.mimetype || "application/octet-stream",
  size: file.size,
  voice: file.subtype === "slack_audio" || undefined,
});

export async function download(
  client: Client,
  { ref, mime }: Attachment,
  signal: AbortSignal,
): Promise<AsyncIterable<Uint8Array>> {
  const { api_url, bot_token } = client.account;
  const address = URL.canParse(ref)
    ? ref
    : addressOf((await client.call("files.info", { file: ref }, Described, signal)).file);
  if (!address) throw new Error("Slack no longer has the file");
  // A file that is only linked, from a cloud drive say, has that service's address, which must not get the token.
  if (!belongsTo(new URL(api_url), new URL(address))) throw new Error("the file is kept outside Slack");
  const headers = { authorization: `Bearer ${bot_token.reveal()}` };
  const response = await client.network.request(address, { headers, signal });
  // A token that may not read files gets the sign-in page, or a redirect to it.
  const signIn = response.headers["content-type"]?.startsWith("text/html") && mime !== "text/html";
  if (response.ok && !signIn) return response.body;
  response.discard();
  const fix = response.status <= 403 ? ". Check that the app has the scope files:read" : "";
  throw new Error(`Slack did not hand over the file (${response.status})${fix}`);
}

const belongsTo = (api: URL, file: URL): boolean =>
  file.origin === api.origin || (file.protocol === "https:" && file.hostname.endsWith(`.${api.hostname}`));

export async function upload(
  client: Client,
  files: AdapterContext["files"],
  file: Attachment,
  to: Address,
  signal: AbortSignal,
): Promise<string> {
  const id = await uploadAhead(files, file, (bytes) => stage(client, file.name, bytes, signal));
  const share = { files: [{ id, title: file.name }], channel_id: to.chat, thread_ts: to.thread };
  await client.call("files.completeUploadExternal", share, z.unknown(), signal);
  return id;
}

async function stage(client: Client, filename: string, body: Uint8Array, signal: AbortSignal): Promise<string> {
  const slot = await client.call("files.getUploadURLExternal", { filename, length: body.length }, Slot, signal);
  const headers = { "content-type": "application/octet-stream" };
  const response = await client.network.request(slot.upload_url, { headers, body, signal });
  response.discard();
  if (response.ok) return slot.file_id;
  throw SendError.fromStatus(response.status, `Slack answered ${response.status} to the upload`, response.retryAfterMs);
}
