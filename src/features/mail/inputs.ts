import * as z from "zod";
import { address, line } from "../../contracts/mail/account.ts";

const MAX_BODY_LENGTH = 100_000;

const account = line(40).optional().describe("Needed when there are several");
const id = line(400).describe("As listed");
const addresses = z.array(address).max(20);

export const listInput = z.object({
  account,
  folder: line(300).default("INBOX"),
  unread: z.boolean().optional().describe("Only unread mail"),
  limit: z.int().min(1).max(50).default(20),
  offset: z.int().min(0).default(0),
});

export const searchInput = listInput.extend({
  text: line(200).optional().describe("Anywhere in the mail"),
  from: line(200).optional(),
  to: line(200).optional(),
  subject: line(200).optional(),
  since: z.iso.date().optional(),
  before: z.iso.date().optional(),
});

export const readInput = z.object({ account, id, offset: z.int().min(0).default(0).describe("To read on") });

export const letterInput = z.object({
  account,
  reply_to: line(400)
    .optional()
    .describe("The id of the mail that this answers. `to` and `subject` then default from it"),
  to: addresses.optional(),
  cc: addresses.optional(),
  bcc: addresses.optional(),
  subject: line(300).optional(),
  body: z.string().min(1).max(MAX_BODY_LENGTH).describe("Plain text"),
  attachments: z.array(line(1000)).max(10).optional().describe("Paths in the workspace"),
});

export const deleteInput = z.object({ account, ids: z.array(id).min(1).max(20) });
export const moveInput = deleteInput.extend({ to: line(300).describe("A folder") });

export type Search = z.output<typeof searchInput>;
export type ReadInput = z.output<typeof readInput>;
export type LetterInput = z.output<typeof letterInput>;
export type MoveInput = z.output<typeof deleteInput> & { to?: string };
