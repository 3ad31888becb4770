import { lexer, type Token, type Tokens } from "marked";
import { importAll, isKnown, MAX_CONTENT_LENGTH, type Scope } from "../../features/memory/api.ts";
import { characters, splitText } from "../../kit/markdown/index.ts";
import { oneLine } from "../../kit/text.ts";
import type { Destination } from "./destination.ts";
import type { Plan } from "./plan.ts";

const MAX_CONTEXT_LENGTH = 200;
const STEP = 200;
const FRONT_MATTER = /^---\n(\w+:.*\n)(.*\n)*?---\n/;
/** A heading that says nothing of what is under it. */
const BARE_TITLE = /^([\d-]+|(long-term )?memory(\.md)?\b.*)$/i;

export async function bringMemories(to: Destination, { notes }: Plan, owner: string): Promise<void> {
  for (const { agent, name, files, importance } of notes) {
    const scope: Scope = { kind: "person", holder: owner, agent };
    const days = new Map(
      files.flatMap(({ text, day }) => passagesOf(to.redact(text)).map((content) => [content, day] as const)),
    );
    const fresh = [];
    for (const [content, day] of days) {
      if (await isKnown(to.store, scope, content)) continue;
      fresh.push({
        ...scope,
        content,
        importance,
        source: "import",
        category: day ? "event" : "fact",
        created_at: day,
      } as const);
    }
    for (let done = 0; done < fresh.length && !to.dryRun; done += STEP) {
      to.progress(`memory ${name}, ${done} of ${fresh.length}`);
      await importAll(to.store, fresh.slice(done, done + STEP));
    }
    const about = { kind: "memory", name: `${agent}: ${name}` } as const;
    if (days.size === 0) to.report({ ...about, outcome: "stays", note: "It holds only headings." });
    else
      to.report({
        ...about,
        outcome: fresh.length > 0 ? "moves" : "present",
        note: `${fresh.length} new of ${days.size}, for ${owner} alone.`,
      });
  }
}

/** Each paragraph and list item, led by the headings above it, since it is recalled without them. */
function passagesOf(markdown: string): string[] {
  const blocks = lexer(
    markdown
      .replaceAll("\u00a0", " ")
      .replace(FRONT_MATTER, "")
      .replace(/<!--.*?-->/gs, ""),
  ).filter(({ type }) => !["space", "hr"].includes(type));
  const headings: string[] = [];
  let lead = "";
  return blocks.flatMap((block, at) => {
    const text = block.raw.trim();
    if (block.type === "heading") {
      headings.length = block.depth - 1;
      headings.push(BARE_TITLE.test(block.text) ? "" : block.text);
    }
    const context = oneLine([...headings, lead].filter(Boolean).join(" > "), MAX_CONTEXT_LENGTH);
    const leads = text.endsWith(":") && text.length < MAX_CONTEXT_LENGTH / 2 && isList(blocks[at + 1]);
    lead = leads && block.type === "paragraph" ? text.slice(0, -1) : "";
    if (block.type === "heading" || lead) return [];
    const prefix = context && `${context}: `;
    const room = MAX_CONTENT_LENGTH - prefix.length;
    return (
      isList(block)
        ? block.items.map((item) => `${item.task && item.checked ? "(done) " : ""}${item.text}`.trim())
        : [text]
    )
      .filter(Boolean)
      .flatMap((item) => (item.length > room ? splitText(item, characters(room)) : item))
      .map((part) => prefix + part);
  });
}

const isList = (block: Token | undefined): block is Tokens.List => block?.type === "list";
