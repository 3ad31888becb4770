// A skill's instructions as a model gets them. The owner's edits are kept apart from the files, whose hash stays good.
import { holdLock, type Reader, type Store } from "../../contracts/store.ts";
import type { Turn } from "../../contracts/turn.ts";
import { storable } from "../../kit/text.ts";
import { type Actor, record } from "../audit/api.ts";
import type { Skill } from "../skills/api.ts";
import { allGrants, heldBy, type Place } from "./grants.ts";
import { readiness } from "./readiness.ts";
import { fillKeys } from "./secrets.ts";

const STORE_TOOLS = ["skill_store_set", "skill_store_get", "skill_store_query", "skill_store_delete"];

export async function editOf(reader: Reader, id: string): Promise<string | undefined> {
  return (await reader.get<{ instructions: string }>("SELECT instructions FROM skill_edits WHERE skill = ?", id))
    ?.instructions;
}

/** Null brings back the skill's own. */
export function setInstructions(store: Store, id: string, text: string | null, by: Actor): Promise<void> {
  return store.write(async (tx) => {
    await holdLock(tx, `instructions ${id}`);
    await tx.run("DELETE FROM skill_edits WHERE skill = ?", id);
    if (text !== null) await tx.run("INSERT INTO skill_edits (skill, instructions) VALUES (?, ?)", id, storable(text));
    await record(tx, { kind: "skill", action: text === null ? "restored" : "edited", subject: id, ...by });
  });
}

/** The instructions, after what the skill lacks and how its parts are used; and the tools for those parts. */
export async function brief(
  place: Place,
  skill: Skill,
  { caller }: Turn,
): Promise<{ instructions: string; loads: string[] }> {
  const { id, widget, storage, required_binaries: programs } = skill;
  const held = heldBy(skill, await allGrants(place.store), place);
  const names = new Map(held.map(({ credential, secret }) => [credential, `{${secret}}`]));
  const body = fillKeys((await editOf(place.store, id)) ?? (skill.instructions || skill.description), names);
  const missing = (await readiness(place))(skill);
  const notes: string[] = [];
  const loads: string[] = [];
  if (missing.length > 0) {
    const lacks = missing.map(({ message }) => message).join("\n");
    notes.push(
      `This skill is not ready. Tell the user what the owner must do, and never ask for a key in the chat:\n${lacks}`,
    );
  }
  if (caller.role !== "owner") {
    if (held.length > 0 || storage) notes.push("Its credentials and storage work only when an owner asks.");
  } else {
    if (held.length > 0)
      notes.push(`Write ${[...names.values()].join(", ")} just so, with the braces: paw fills them in.`);
    if (programs.length > 0) {
      notes.push(`Run ${programs.join(", ")} with skill_run, which gives the network and this skill's credentials.`);
      loads.push("skill_run");
    }
    if (widget) {
      const fields = widget.fields.map(({ label, type }) => `${label} (${type})`).join(", ");
      notes.push(`skill_output fills its ${widget.type} widget "${widget.title}"${fields && `: ${fields}`}.`);
      loads.push("skill_output");
    }
    if (storage) {
      notes.push(`Its storage is the namespace "${storage.namespace}", with the tables ${storage.tables.join(", ")}.`);
      loads.push(...STORE_TOOLS);
    }
  }
  return { instructions: [...notes.map((note) => `[${note}]`), body].join("\n\n"), loads };
}
