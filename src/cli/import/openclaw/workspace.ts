import { join } from "node:path";
import { oneLine } from "../../../kit/text.ts";
import type { Agent } from "./agents.ts";
import { isFolder, namesIn } from "./files.ts";
import type { Installation } from "./installation.ts";

const IDENTITY = ["SOUL.md", "IDENTITY.md", "AGENTS.md", "USER.md", "TOOLS.md"];
const LONG_TERM = ["MEMORY.md", "memory.md"];
const READ_ELSEWHERE = ["HEARTBEAT.md", "memory", "skills"];
const MAX_DEPTH = 6;

export function readWorkspace(claw: Installation, { name: agent, workspace }: Agent): void {
  if (!workspace) return;
  const { plan } = claw;
  const present = namesIn(workspace);
  for (const name of IDENTITY) {
    const text = claw.workspaceText("identity", workspace, name);
    if (text?.trim()) plan.identity.push({ agent, name, text });
  }
  for (const name of LONG_TERM.filter((each) => present.includes(each))) {
    const text = claw.workspaceText("memory", workspace, name);
    if (text) plan.notes.push({ agent, name, files: [{ text }], importance: 4 });
  }
  const files = notesIn(workspace, "memory", 0).flatMap((name) => {
    const text = claw.workspaceText("memory", workspace, name);
    // Noon, so that it is the same day in most time zones.
    const day = Date.parse(`${name.match(/\d{4}-\d\d-\d\d/)?.[0]}T12:00:00Z`);
    return text ? { text, day: Number.isNaN(day) ? undefined : day } : [];
  });
  if (files.length > 0) plan.notes.push({ agent, name: "memory/", files, importance: 2 });

  const rest = present.filter(
    (name) => !name.startsWith(".") && ![...IDENTITY, ...LONG_TERM, ...READ_ELSEWHERE].includes(name),
  );
  if (rest.length > 0 && workspace !== claw.folder) {
    plan.leave(
      "other",
      `${agent}: ${oneLine(rest.join(", "), 120)}`,
      `Copy what it still needs from ${workspace} to its new workspace.`,
    );
  }
}

function notesIn(workspace: string, folder: string, depth: number): string[] {
  return namesIn(join(workspace, folder)).flatMap((name) => {
    const path = join(folder, name);
    if (name.startsWith(".")) return [];
    if (isFolder(join(workspace, path))) return depth < MAX_DEPTH ? notesIn(workspace, path, depth + 1) : [];
    return /\.md$/i.test(name) ? path : [];
  });
}
