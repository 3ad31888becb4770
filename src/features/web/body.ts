import { pipeline, type Readable, type Transform } from "node:stream";
import { constants, createBrotliDecompress, createUnzip } from "node:zlib";
import type { HttpResponse } from "../../kit/response.ts";

/** How far into a document its own note on its charset is looked for. */
const PRESCAN_BYTES = 4096;
const DECLARATION = /<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?([\w:.-]+)/i;

/** The body's first `maxBytes` after decompression. The rest is never downloaded. */
export async function readStart(response: HttpResponse, maxBytes: number): Promise<{ bytes: Buffer; cut: boolean }> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of decompressed(response)) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > maxBytes) break;
    }
  } finally {
    response.body.destroy();
  }
  return { bytes: Buffer.concat(chunks, Math.min(size, maxBytes)), cut: size > maxBytes };
}

function decompressed({ body, headers }: HttpResponse): Readable {
  const encoding = headers["content-encoding"]?.trim().toLowerCase() || "identity";
  const through = (decoder: Transform): Readable => pipeline(body, decoder, () => {});
  if (encoding === "identity") return body;
  // These flushes accept an empty body, as the answer to a HEAD has.
  if (/^(x-)?gzip$|^deflate$/.test(encoding)) return through(createUnzip({ finishFlush: constants.Z_SYNC_FLUSH }));
  if (encoding === "br") return through(createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH }));
  throw new Error("The answer is compressed in a way that paw cannot read.");
}

/** By its byte order mark, its content type, its own declaration, or else as what it looks like. */
export function decodeBody(bytes: Buffer, contentType: string): string {
  const start = bytes.toString("latin1", 0, PRESCAN_BYTES);
  const declared = /^\s*</.test(start) && start.match(DECLARATION)?.[1];
  const labels = [
    start.startsWith("\xEF\xBB\xBF") && "utf-8",
    start.startsWith("\xFF\xFE") && "utf-16le",
    start.startsWith("\xFE\xFF") && "utf-16be",
    contentType.match(/charset\s*=\s*["']?([\w:.-]+)/i)?.[1],
    // A declaration that can be read byte by byte is not in UTF-16, though .NET's often say so.
    declared && !/^utf-16/i.test(declared) && declared,
  ];
  // As a stream, so that a character cut off at the end is no error.
  const decode = (label: string, fatal: boolean): string | undefined => {
    try {
      return new TextDecoder(label, { fatal }).decode(bytes, { stream: true });
    } catch {
      return undefined;
    }
  };
  for (const label of labels) {
    const text = label ? decode(label, false) : undefined;
    if (text !== undefined) return text;
  }
  return decode("utf-8", true) ?? decode("windows-1252", false) ?? "";
}
