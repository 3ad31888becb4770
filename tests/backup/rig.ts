import { createHash } from "node:crypto";
import { lstatSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gunzipSync, gzipSync } from "node:zlib";
import tar from "tar-stream";
import { expect } from "vitest";

export const SECRET = "canary-vault-value-0123456789";
export const sha256 = (content) => createHash("sha256").update(content).digest("hex");

export function write(folder, path, content, mode = 0o600) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), content, { mode });
}

export const read = (...path) => readFileSync(join(...path), "utf8");

/** Every file below a folder with its checksum, to show that nothing changed. */
export const stateOf = (folder) =>
  readdirSync(folder, { recursive: true })
    .sort()
    .map((path) => `${path} ${lstatSync(join(folder, path)).isFile() && sha256(readFileSync(join(folder, path)))}`);

/** Resolves to what a command that must succeed printed. */
export async function run(paw, ...args) {
  const { code, stdout, stderr } = await paw.cli(...args);
  expect(code, stderr).toBe(0);
  return stdout;
}

/** Resolves to what a command that must fail printed. */
export async function refused(paw, ...args) {
  const { code, stdout, stderr } = await paw.cli(...args);
  expect(code, stdout).toBe(1);
  return stderr;
}

export async function setSecret(paw, name, env = {}) {
  const child = paw.spawn(["secret", "set", name], env);
  child.stdin.end(SECRET);
  expect(await child.exited, child.printed.stderr).toBe(0);
}

export async function entriesOf(file) {
  const archive = tar.extract();
  archive.end(gunzipSync(readFileSync(file)));
  const entries = [];
  for await (const entry of archive) entries.push({ ...entry.header, content: await buffer(entry) });
  return entries;
}

export async function writeArchive(file, entries) {
  const archive = tar.pack();
  for (const { content = "", size: _size, pax: _pax, ...header } of entries) archive.entry(header, content);
  archive.finalize();
  writeFileSync(file, gzipSync(await buffer(archive)));
}

/** With checksums that agree, so that only the entries themselves can be at fault. */
export function signed(entries) {
  const rest = entries.filter(({ name }) => name !== "checksums.json");
  const sums = rest.map(({ name, linkname, content }) => [name, sha256(linkname || content || "")]);
  return [...rest, { name: "checksums.json", content: JSON.stringify(Object.fromEntries(sums)) }];
}
