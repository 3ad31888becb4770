// Files in both directions. In an encrypted room the server holds them as AES-CTR, and the key is in the message.
import { createCipheriv, createDecipheriv, createHash, randomBytes } from "node:crypto";
import * as z from "zod";
import { SendError } from "../../src/contracts/errors.ts";
import type { Attachment } from "../../src/contracts/message.ts";
import { parseJson } from "../../src/kit/parse.ts";
import type { HttpResponse } from "../../src/kit/response.ts";
import { clip } from "../../src/kit/text.ts";
import { type Content, EncryptedFile, VOICE } from "./events.ts";
import { type Homeserver, Refusal } from "./homeserver.ts";

const MAX_REDIRECTS = 3;
const MXC = /^mxc:\/\/(?<name>(?!\.)[\w.:[\]-]{1,255}\/[\w-]{1,255})$/;
const UNKNOWN_TYPE = "application/octet-stream";
const FILE_TYPES = ["m.file", "m.image", "m.audio", "m.video"];

const MediaConfig = z.object({ "m.upload.size": z.number() });
const Uploaded = z.object({ content_uri: z.string() });
const Failure = z.object({ error: z.string() });

/** The reference is the file's `mxc://` address, or all that is needed to decrypt it as JSON. */
export function attachmentsOf({
  msgtype = "",
  url,
  file,
  filename,
  body,
  info,
  [VOICE]: voice,
}: Content): Attachment[] {
  const ref = file ? JSON.stringify(file) : url;
  if (!ref || !FILE_TYPES.includes(msgtype)) return [];
  const mime = clip(info?.mimetype ?? (msgtype === "m.audio" ? "audio/*" : UNKNOWN_TYPE), 255);
  return [{ ref, name: filename || body || "file", mime, size: info?.size, voice: voice ? true : undefined }];
}

export async function download(
  server: Homeserver,
  ref: string,
  signal: AbortSignal,
): Promise<AsyncIterable<Uint8Array>> {
  const file = EncryptedFile.safeParse(parseJson(ref)).data;
  const name = (file?.url ?? ref).match(MXC)?.groups?.name;
  if (!name) throw new Error("its address is not a Matrix file's");
  let response = await follow(server, `${server.url}/_matrix/client/v1/media/download/${name}`, signal);
  if (response.status === 404 || response.status === 400) {
    // Servers from before Matrix 1.11 have only this route.
    response.discard();
    response = await follow(server, `${server.url}/_matrix/media/v3/download/${name}`, signal);
  }
  if (!response.ok) throw await refusalOf(response);
  return file ? decrypted(response.body, file) : response.body;
}

/** Large servers hand a download over to a CDN. */
async function follow(server: Homeserver, address: string, signal: AbortSignal, hops = 0): Promise<HttpResponse> {
  const response = await server.transfer(address, { signal });
  const { location } = response.headers;
  if (!location || Math.floor(response.status / 100) !== 3 || hops === MAX_REDIRECTS) return response;
  response.discard();
  return follow(server, new URL(location, address).href, signal, hops + 1);
}

async function* decrypted(source: AsyncIterable<Uint8Array>, file: EncryptedFile): AsyncIterable<Uint8Array> {
  const cipher = createDecipheriv("aes-256-ctr", Buffer.from(file.key.k, "base64url"), Buffer.from(file.iv, "base64"));
  const hash = createHash("sha256");
  for await (const chunk of source) {
    hash.update(chunk);
    yield cipher.update(chunk);
  }
  if (!hash.digest().equals(Buffer.from(file.hashes.sha256, "base64"))) throw new Error("it was changed on the way");
}

/** Resolves to the content of a message that shows the file. */
export async function upload(
  server: Homeserver,
  { name, mime, voice, seconds }: Attachment,
  bytes: Uint8Array,
  encrypt: boolean,
  signal: AbortSignal,
): Promise<object> {
  // A server hangs up on a file that is too large, which would look like a passing fault.
  const config = await server.transfer(`${server.url}/_matrix/client/v1/media/config`, { signal });
  const limit = MediaConfig.safeParse(await config.json()).data?.["m.upload.size"] ?? Number.POSITIVE_INFINITY;
  if (bytes.length > limit) throw new SendError("rejected", `${name} is over the homeserver's limit of ${limit} bytes`);

  const sealed = encrypt ? encrypted(bytes) : undefined;
  const headers = { "content-type": sealed ? UNKNOWN_TYPE : mime };
  const body = sealed?.bytes ?? bytes;
  const response = await server.transfer(`${server.url}/_matrix/media/v3/upload`, { headers, body, signal });
  if (!response.ok) throw await refusalOf(response);
  const url = Uploaded.parse(await response.json()).content_uri;
  const duration = seconds && Math.round(seconds * 1000);
  return {
    msgtype: FILE_TYPES.find((type) => type === `m.${mime.split("/")[0]}`) ?? "m.file",
    body: name,
    filename: name,
    info: { mimetype: mime, size: bytes.length, duration },
    ...(voice && { [VOICE]: {}, "org.matrix.msc1767.audio": { duration } }),
    ...(sealed ? { file: { ...sealed.file, url } } : { url }),
  };
}

function encrypted(clear: Uint8Array): { bytes: Buffer; file: object } {
  const unpadded = (value: Buffer): string => value.toString("base64").replace(/=+$/, "");
  // The counter is the second half of the IV, and starts at zero.
  const [secret, iv] = [randomBytes(32), Buffer.concat([randomBytes(8), Buffer.alloc(8)])];
  const bytes = createCipheriv("aes-256-ctr", secret, iv).update(clear);
  const key = {
    kty: "oct",
    alg: "A256CTR",
    key_ops: ["encrypt", "decrypt"],
    ext: true,
    k: secret.toString("base64url"),
  };
  const hashes = { sha256: unpadded(createHash("sha256").update(bytes).digest()) };
  return { bytes, file: { v: "v2", key, iv: unpadded(iv), hashes } };
}

const refusalOf = async (response: HttpResponse): Promise<Refusal> =>
  new Refusal(response.status, Failure.safeParse(await response.json()).data?.error ?? "", response.retryAfterMs);
