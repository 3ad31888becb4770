import { statSync } from "node:fs";
import { type LoadedConfig, loadConfig } from "../../../config/load.ts";
import { Source } from "../../../config/source.ts";
import type { Catalog } from "../../contracts/catalog.ts";
import { explain, type Finding, fail, ok, warn } from "../../contracts/doctor.ts";
import { errorMessage } from "../../kit/errors.ts";
import { isRecord } from "../../kit/parse.ts";
import type { Redactor } from "../../kit/redactor.ts";
import { Secret } from "../../kit/secret.ts";
import { shellWord } from "../../kit/text.ts";
import type { Database } from "../../store/database.ts";
import { loadFullConfig } from "../full-config.ts";

export interface Options {
  /** From `--config`. */
  file: string | undefined;
  /** Nothing beyond the running daemon is contacted. */
  offline: boolean;
  redactor: Redactor;
}

interface Examined {
  findings: Finding[];
  loaded?: LoadedConfig;
  /** False when it loaded only without its credentials. */
  whole: boolean;
}

const SHORTEST_TOKEN = 16;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[?::1\]?)$/i;

export async function examineConfig(
  catalog: Catalog,
  options: Options,
  store: Database | undefined,
): Promise<Examined> {
  const { file, redactor, offline } = options;
  const reading = { file, redactor, env: process.env };
  const asFinding = (level: typeof fail, line: string): Finding =>
    level("config", ...explain(line, "Correct that line."));
  try {
    const onPostgres = loadConfig(catalog, { ...reading, storeOnly: true }).config.store.url !== undefined;
    const loaded =
      store || (offline && onPostgres)
        ? await loadFullConfig(catalog, { ...reading, store, contactNothing: !store })
        : loadConfig(catalog, reading);
    const warnings = loaded.warnings.map((line) => asFinding(warn, line));
    return { loaded, whole: true, findings: [ok("config", `${loaded.file} is valid`), ...warnings] };
  } catch (error) {
    const findings = errorMessage(error)
      .split("\n")
      .map((line) => asFinding(fail, line));
    try {
      return { findings, whole: false, loaded: loadConfig(catalog, { ...reading, offline: true }) };
    } catch {
      return { findings, whole: false };
    }
  }
}

/** Who else can get at the config file and the server. */
export function examineExposure({ config, file }: LoadedConfig): Finding[] {
  const { host, token, public_url } = config.server;
  const { mode } = statSync(file);
  const plain = plainSecrets(config, new Source(file).table);
  const close = `chmod 600 ${shellWord(file)}`;
  const findings = [
    mode & 0o002 && warn("config", `any account may change ${file}, and so run programs as paw`, close),
    mode & 0o044 &&
      plain.length > 0 &&
      warn(
        "config",
        `${file} is open to other accounts, and holds secrets: ${plain.join(", ")}`,
        `Store each with \`paw secret set NAME\` and write "\${NAME}" in its place, or run: ${close}`,
      ),
    !LOOPBACK.test(host) &&
      warn(
        "server",
        `it listens on ${host}, where the token and the chats cross the network as plain HTTP`,
        'Set host = "127.0.0.1" under [server], and put a TLS proxy in front. In a container, publish the port to loopback only.',
      ),
    public_url?.startsWith("http:") &&
      !LOOPBACK.test(new URL(public_url).hostname) &&
      warn(
        "server",
        "public_url is plain HTTP, so the token can be overheard",
        "Give the proxy a certificate, and write https://.",
      ),
    token &&
      token.reveal().length < SHORTEST_TOKEN &&
      warn("server", "its token is short enough to guess", "Remove token under [server], and paw makes a long one."),
  ];
  return findings.flatMap((finding) => finding || []);
}

/** The keys whose secret is written in the file itself. */
function plainSecrets(value: unknown, written: unknown, path: string[] = []): string[] {
  if (value instanceof Secret) {
    // A database's address is kept secret for the password that it may hold.
    const harmless = /\$\{|^postgres\w*:\/\/(?![^/]*:[^/]*@)(?!.*password=)/;
    return typeof written === "string" && !harmless.test(written) ? [path.join(".")] : [];
  }
  if (!isRecord(value) || !isRecord(written)) return [];
  return Object.entries(written).flatMap(([key, below]) => plainSecrets(value[key], below, [...path, key]));
}
