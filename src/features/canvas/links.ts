import type { Author } from "../../contracts/author.ts";
import { RefusedError } from "../../contracts/errors.ts";
import type { Host } from "../../contracts/host.ts";
import type { Reader, Tx } from "../../contracts/store.ts";
import { oneLine, storable } from "../../kit/text.ts";
import { checkCard } from "./cards.ts";
import type { Linking } from "./input.ts";
import { lock } from "./schema.ts";
import { type Link, MAX_LABEL_LENGTH, MAX_LINKS } from "./types.ts";

export async function allLinks(host: Host): Promise<Link[]> {
  const rows = await host.store.all<{ source: string; target: string; label: string; untrusted: number }>(
    "SELECT * FROM canvas_links ORDER BY source, target",
  );
  return rows.map(({ source, target, label, untrusted }) => ({
    from: source,
    to: target,
    label: host.redact(label),
    untrusted: untrusted === 1,
  }));
}

export async function checkLink(reader: Reader, { from, to, remove }: Linking): Promise<void> {
  if (from === to) throw new RefusedError("A card cannot be linked to itself.");
  for (const id of [from, to]) await checkCard(reader, id);
  if (await reader.get("SELECT label FROM canvas_links WHERE source = ? AND target = ?", from, to)) return;
  if (remove) throw new RefusedError(`There is no link from ${from} to ${to}.`, 404);
  const { count = 0 } = (await reader.get<{ count: number }>("SELECT COUNT(*) AS count FROM canvas_links")) ?? {};
  if (count >= MAX_LINKS) throw new RefusedError(`The board has room for ${MAX_LINKS} links. Remove some.`, 409);
}

/** Makes the link, labels it anew, or removes it. */
export async function setLink(
  host: Host,
  tx: Tx,
  { caller, untrusted = false }: Author,
  input: Linking,
): Promise<void> {
  const { from, to, remove } = input;
  await lock(tx);
  await checkLink(tx, input);
  await tx.run("DELETE FROM canvas_links WHERE source = ? AND target = ?", from, to);
  if (!remove) {
    await tx.run(
      "INSERT INTO canvas_links (source, target, label, creator, untrusted) VALUES (?, ?, ?, ?, ?)",
      ...[from, to, oneLine(host.redact(storable(input.label)), MAX_LABEL_LENGTH), caller, Number(untrusted)],
    );
  }
  host.changed(tx);
}
