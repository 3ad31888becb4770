import { type ProviderKind, splitModel } from "../src/contracts/config.ts";
import { isRecord } from "../src/kit/parse.ts";

/** The kinds that an unchecked config names, by a table or in any `PROVIDER/MODEL`, and gives no `api_key`. */
export function kindsWithoutKey(root: unknown, kinds: ProviderKind[]): ProviderKind[] {
  const tables = isRecord(root) && isRecord(root.providers) ? root.providers : {};
  const implied = stringsIn(root).flatMap((text) => (text.includes("/") ? [splitModel(text).provider] : []));
  const types = [
    ...implied.filter((name) => !Object.hasOwn(tables, name)),
    ...Object.entries(tables).map(([name, keys]) => isRecord(keys) && !("api_key" in keys) && (keys.type ?? name)),
  ];
  return kinds.filter(({ type }) => types.includes(type));
}

export function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}
