import * as z from "zod";
import { authorOf, quoting } from "../../contracts/author.ts";
import type { Host } from "../../contracts/host.ts";
import { finalMessage } from "../../contracts/message.ts";
import { defineTool, type Tool, wantsBareData } from "../../contracts/tool.ts";
import { page } from "../../kit/passage.ts";
import { escapeMarkdown, oneLine } from "../../kit/text.ts";
import { checkSends } from "../talk/api.ts";
import { append, type Change, edit, replace, restore } from "./changes.ts";
import { exported } from "./export.ts";
import { content, id, query, title, version } from "./input.ts";
import { toolNames } from "./settings.ts";
import { fold, Shelf, wordsOf } from "./shelf.ts";
import { FORMATS, type Summary } from "./types.ts";
import type { Writer } from "./writer.ts";

const MAX_LISTED = 50;
const MAX_FOUND = 15;
const EXCERPT = { before: 60, length: 240 };

// Each change is made in its result's own transaction, so a rerun repeats nothing.
const READS = { risk: "read", profile: "minimal", onCrash: "rerun" } as const;
const WRITES = { risk: "write", profile: "coding", onCrash: "rerun" } as const;

/** Models write 0 for "not given". */
const count = z.int().min(0).max(1e9).optional();

export function tools(host: Host, writer: Writer): Tool[] {
  const shelf = new Shelf(host, host.store);
  return [...finding(shelf), reading(shelf), creating(shelf, writer), ...changing(shelf, writer), sending(host, shelf)];
}

const byWhom = ({ agent, at }: Summary): string =>
  `by ${agent ? `agent ${agent}` : "the owner"} at ${new Date(at).toISOString().slice(0, 16)}Z`;
const headline = (found: Summary): string => `${found.id}: ${found.title} (changed ${byWhom(found)})`;

function excerpt(text: string, words: string[]): string {
  const folded = fold(text);
  const first = words.map((word) => folded.indexOf(word)).find((at) => at >= 0) ?? 0;
  const from = Math.max(0, first - EXCERPT.before);
  return oneLine(text.slice(from, from + EXCERPT.length), EXCERPT.length).toWellFormed();
}

const finding = (shelf: Shelf): Tool[] => [
  defineTool({
    ...READS,
    name: "document_list",
    description: "List the owner's documents, the last changed first.",
    input: z.object({ offset: count }),
    briefing: async () => `You and the owner keep Markdown documents. Their tools: ${toolNames.join(", ")}.`,
    async run({ offset = 0 }) {
      const all = await shelf.list();
      const shown = all.slice(offset, offset + MAX_LISTED);
      const more =
        all.length > offset + MAX_LISTED ? [`There are more: go on with offset ${offset + MAX_LISTED}.`] : [];
      return quoting(shown, [...shown.map(headline), ...more].join("\n") || "No documents.");
    },
  }),
  defineTool({
    ...READS,
    name: "document_search",
    description: "Find the documents whose title or text holds all the words.",
    input: z.object({ query: query.min(1) }),
    async run({ query }) {
      const all = await shelf.list(query);
      const found = await Promise.all(all.slice(0, MAX_FOUND).map(({ id, version }) => shelf.read(id, version)));
      const lines = found.map((each) => `${headline(each)}\n  ${excerpt(each.content, wordsOf(query))}`);
      const more = all.length > found.length ? [`${all.length - found.length} more. Add a word.`] : [];
      return quoting(found, [...lines, ...more].join("\n") || "No document holds all those words.");
    },
  }),
];

const reading = (shelf: Shelf): Tool =>
  defineTool({
    ...READS,
    name: "document_read",
    description: "Read a document from line `offset`, or an earlier `version` of it.",
    input: z.object({ id, offset: count, version: count }),
    async run({ id, offset, version }, { turn }) {
      const found = await shelf.read(id, version);
      if (wantsBareData(turn)) return quoting([found], found.content);
      const earlier = (await shelf.history(id)).filter((each) => each.version < found.version).slice(0, 3);
      const versions = [found, ...earlier].map((each) => `version ${each.version} ${byWhom(each)}`).join(", after ");
      const body = found.content ? page(found.content, offset || 1, Number.POSITIVE_INFINITY) : "(It is empty.)";
      return quoting([found], `[${found.title}: ${versions}]\n${body}`);
    },
  });

const creating = (shelf: Shelf, writer: Writer): Tool =>
  defineTool({
    ...WRITES,
    name: "document_create",
    description: "Create a Markdown document: notes, a report, a draft. The owner can edit it on the dashboard.",
    input: z.object({ title, content }),
    assess: () => ({ scope: "new documents" }),
    async run(text, context) {
      const id = await writer.idFor(text.title, shelf);
      return {
        text: `Created document ${id}, version 1.`,
        commit: async (tx) => void (await writer.create(tx, authorOf(context), text, id)),
      };
    },
  });

function changing(shelf: Shelf, writer: Writer): Tool[] {
  const tool = <Input extends { id: string }>(
    about: Pick<Tool<Input>, "name" | "description" | "input">,
    changeFor: (input: Input) => Change,
  ): Tool =>
    defineTool<Input>({
      ...WRITES,
      ...about,
      async assess(input, context) {
        await writer.foresee(shelf, authorOf(context), input.id, changeFor(input));
        return { scope: input.id };
      },
      // The new version's number is not told: it may hold another's change, which the model would then write over.
      run: async (input, context) => ({
        text: `Saved document ${input.id}.`,
        commit: (tx) => writer.change(tx, authorOf(context), input.id, changeFor(input)),
      }),
    });
  return [
    tool(
      {
        name: "document_edit",
        description: "Replace old_text, which must be in the document exactly once.",
        input: z.object({ id, old_text: content.min(1), new_text: content }),
      },
      (input) => edit(input.old_text, input.new_text),
    ),
    tool(
      {
        name: "document_append",
        description: "Add lines at the end of a document.",
        input: z.object({ id, text: content.min(1) }),
      },
      ({ text }) => append(text),
    ),
    tool(
      {
        name: "document_replace",
        description: "Rewrite or rename a document. `version` is the one that you read.",
        input: z
          .object({ id, version, title: title.optional(), content: content.optional() })
          .refine((input) => input.title !== undefined || input.content !== undefined, "Give a title or content."),
      },
      ({ version, title, content }) => replace(version, { title, content }),
    ),
    tool(
      {
        name: "document_restore",
        description: "Undo changes to a document: bring back an earlier version.",
        input: z.object({ id, version }),
      },
      ({ version }) => restore(version),
    ),
  ];
}

const sending = (host: Host, shelf: Shelf): Tool =>
  defineTool({
    ...READS,
    name: "document_export",
    description: "Send a document to this chat as a file: Markdown, or HTML for reading and printing.",
    input: z.object({ id, format: z.enum(FORMATS).default("md") }),
    speaks: true,
    assess(_input, context) {
      checkSends(context);
      return {};
    },
    async run({ id, format }, { turn }) {
      const { name, mime, text } = await exported(await shelf.read(id), format);
      const bytes = Buffer.from(text);
      if (bytes.length === 0) throw new Error("It is empty, and chats take no empty files.");
      return {
        text: `Queued ${name} for delivery.`,
        sends: true,
        async commit(tx) {
          const attachments = [{ name, mime, size: bytes.length, ref: await host.files.save(tx, bytes) }];
          await host.send(tx, finalMessage(turn.message.from, escapeMarkdown(name), { turn: turn.id, attachments }));
        },
      };
    },
  });
