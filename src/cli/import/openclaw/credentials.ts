import { errorMessage } from "../../../kit/errors.ts";
import type { Credential } from "../plan.ts";
import { readJson5, readText } from "./files.ts";
import type { Installation } from "./installation.ts";
import { type Table, tableOf, textOf } from "./values.ts";

/** The places where OpenClaw looks for one secret, in the order in which it looks. */
export interface Places {
  file?: unknown;
  /** The secret itself, `$NAME`, or a reference. */
  value?: unknown;
  variables?: string[];
}

export function credential(claw: Installation, name: string, places: Places): Credential {
  try {
    const value = find(claw, places);
    if (value === undefined) return { name, missing: "none is set" };
    claw.plan.secrets.add(value);
    return { name, value };
  } catch (error) {
    return { name, missing: errorMessage(error).replace(/\.$/, "") };
  }
}

function find(claw: Installation, { file, value, variables = [] }: Places): string | undefined {
  const path = textOf(file);
  if (path) return textOf(readText(claw.locate(path)));
  if (tableOf(value).source) return resolve(claw, tableOf(value));
  const text = textOf(value);
  if (text === undefined) return variables.map((name) => claw.variable(name)).find(Boolean);
  const [, braced, bare] = text.match(/\$\{([A-Z_][A-Z0-9_]*)\}|^\$([A-Z_][A-Z0-9_]*)$/) ?? [];
  return (braced ?? bare) ? resolve(claw, { source: "env", id: braced ?? bare }) : text;
}

function resolve(claw: Installation, reference: Table): string {
  const id = textOf(reference.id) ?? "";
  const value = reference.source === "env" ? claw.variable(id) : fromProvider(claw, reference, id);
  if (value === undefined) throw new Error(`${id} is not set`);
  return value;
}

function fromProvider(claw: Installation, { source, provider }: Table, id: string): string | undefined {
  if (source === "exec") throw new Error("it comes from a command, and an import runs none");
  if (source !== "file") throw new Error("it is in OpenClaw's own secret store");
  const { providers, defaults } = tableOf(claw.config.secrets);
  const { path, mode } = tableOf(tableOf(providers)[textOf(provider) ?? textOf(tableOf(defaults).file) ?? "default"]);
  if (typeof path !== "string") throw new Error("its secret provider names no file");
  if (mode === "singleValue") return textOf(readText(claw.locate(path)));
  const pointer = id.split("/").slice(1);
  const step = (at: unknown, key: string): unknown => tableOf(at)[key.replaceAll("~1", "/").replaceAll("~0", "~")];
  return textOf(pointer.reduce(step, readJson5(claw.locate(path))));
}
