import { type Item, KINDS } from "./plan.ts";

const KIND_WIDTH = 10;

/** Three lists, each left out when it is empty. A note goes under its line, since a terminal is narrow. */
export function reportText(items: Item[], dryRun: boolean): string {
  const section = (outcome: Item["outcome"], title: string): string[] => {
    const lines = items
      .filter((item) => item.outcome === outcome)
      .sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind))
      .flatMap(({ kind, name, note }) => [
        `  ${kind.padEnd(KIND_WIDTH)}${name}`,
        ...(note && outcome !== "present" ? [`  ${"".padEnd(KIND_WIDTH)}  ${note}`] : []),
      ]);
    return lines.length > 0 ? [[title, ...lines].join("\n")] : [];
  };
  const sections = [
    ...section("moves", dryRun ? "Would move:" : "Moved:"),
    ...section("present", "In paw already:"),
    ...section("stays", dryRun ? "Would not move:" : "Not moved:"),
  ];
  return sections.join("\n\n") || "There is nothing to import.";
}
