import { mkdir, readFile, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { HttpError } from "../../contracts/errors.ts";
import type { Host } from "../../contracts/host.ts";
import { bytesFor, decodeText } from "../../kit/decode.ts";
import { errorCode, errorMessage } from "../../kit/errors.ts";
import { resolveLinks } from "../../kit/paths.ts";
import { replaceEntry } from "../files/api.ts";
import { folderOf, MAX_CHARACTERS } from "../identity/api.ts";
import type { IdentityFile } from "./types.ts";

/** A file that cannot be shown whole is locked, since saving what is shown would lose the rest. */
export async function readIdentity(host: Host, agent: string, name: string): Promise<IdentityFile> {
  const path = join(folderOf(host.home, agent), name);
  const locked = (cause: string, text = ""): IdentityFile => ({
    name,
    text,
    locked: `Edit ${path} on disk: ${cause}.`,
  });
  try {
    const stats = await stat(path);
    if (!stats.isFile()) return locked("it is not a file");
    if (stats.size > bytesFor(MAX_CHARACTERS)) return locked(`it is longer than ${MAX_CHARACTERS} characters`);
    const text = decodeText(await readFile(path));
    const shown = host.redact(text);
    return shown === text ? { name, text } : locked("it holds a secret, which is hidden here", shown);
  } catch (error) {
    return errorCode(error) === "ENOENT" ? { name, text: "" } : locked(errorMessage(error));
  }
}

/** A link stays a link, as when the files live in a repository. */
export async function writeIdentity(host: Host, agent: string, name: string, text: string): Promise<void> {
  try {
    const path = await resolveLinks(join(folderOf(host.home, agent), name));
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    const old = await stat(path).catch(() => undefined);
    await replaceEntry(path, Buffer.from(text), old?.mode ?? 0o600, old);
  } catch (error) {
    throw new HttpError(409, `${name} could not be written: ${errorMessage(error)}.`);
  }
}
