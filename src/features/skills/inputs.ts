// What the tools, the routes and the commands take alike.
import * as z from "zod";

const STARTERS = ["rest", "cli", "scraper"] as const;

const words = (max: number): z.ZodString => z.string().trim().min(1).max(max);

export const query = words(200);

export const wanted = z.object({
  source: words(1000).describe("From skill_search, or OWNER/REPO, a git URL or a folder"),
  as: words(64).optional().describe("Another id, if its own is taken"),
});

export const idea = z.object({
  id: words(64).describe("Letters, digits and -"),
  starter: z.enum(STARTERS),
  description: words(500).describe("What it does, and when to use it"),
  name: words(200).optional(),
  author: words(200).optional(),
  url: words(1000).optional().describe("rest: the API's base URL. scraper: the page"),
  key: words(100).optional().describe("rest: the name of its credential, such as ACME_TOKEN, if it needs one"),
  program: words(100).optional().describe("cli: the program's name"),
  instructions: words(20_000).optional().describe("Added to the starter's: endpoints, commands, what to extract"),
});

export type Idea = z.output<typeof idea>;
