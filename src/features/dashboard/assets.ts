import { readFile } from "node:fs/promises";
import { HttpError } from "../../contracts/errors.ts";
import { errorCode } from "../../kit/errors.ts";
import { packagePath } from "../../kit/package.ts";
import { fingerprint } from "../../kit/secret.ts";

const TYPES = new Map([
  ["html", "text/html"],
  ["js", "text/javascript"],
  ["css", "text/css"],
  ["svg", "image/svg+xml"],
  ["png", "image/png"],
  ["webmanifest", "application/manifest+json"],
]);

interface Asset {
  type: string;
  etag: string;
  bytes: Uint8Array<ArrayBuffer>;
  gzipped: Uint8Array<ArrayBuffer>;
}

/** The files of dist/web, each read and compressed when it is first asked for. */
export class Assets {
  readonly #loaded = new Map<string, Asset>();

  async respond(request: Request, name: string, policy: Record<string, string>): Promise<Response> {
    const asset = this.#loaded.get(name) ?? (await load(name));
    this.#loaded.set(name, asset);
    const headers = {
      ...policy,
      "content-type": asset.type.startsWith("text/") ? `${asset.type}; charset=utf-8` : asset.type,
      "x-content-type-options": "nosniff",
      etag: `W/${asset.etag}`,
      vary: "accept-encoding",
    };
    if (request.headers.get("if-none-match")?.includes(asset.etag)) return new Response(null, { status: 304, headers });
    return acceptsGzip(request)
      ? new Response(asset.gzipped, { headers: { ...headers, "content-encoding": "gzip" } })
      : new Response(asset.bytes, { headers });
  }
}

const acceptsGzip = (request: Request): boolean =>
  /\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))/i.test(request.headers.get("accept-encoding") ?? "");

async function load(name: string): Promise<Asset> {
  const missing = new HttpError(404, "There is no such file.");
  // A bare file name, so that no request leaves the folder.
  const type = TYPES.get(/^[\w-]{1,100}\.(\w+)$/.exec(name)?.[1] ?? "");
  if (!type) throw missing;
  const bytes = await readFile(packagePath("dist/web", name)).catch((error: unknown) => {
    throw errorCode(error) === "ENOENT" ? missing : error;
  });
  const { gzipSync } = await import("node:zlib");
  return { type, bytes, etag: `"${fingerprint(bytes.toString("latin1"))}"`, gzipped: gzipSync(bytes, { level: 9 }) };
}
